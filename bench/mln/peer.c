// Marginals of a dense model from models.py, whose lines are "weight Up(S1) ^ Up(S2) ...", by visiting every world.
//
// The first INNER atoms index a row of scores that stays in the nearest cache. The outer atoms are set one by one, depth
// first. Setting one multiplies the row by a table for each term that it completes, and clearing it costs nothing, so a
// world takes about one multiplication and two additions, all on vectors.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INNER = 9, ROW = 1 << INNER, SHARED = 5, MAX_ATOMS = 48, MAX_TERMS = 256 };

typedef double Row[ROW] __attribute__((aligned(64)));

// The formulas that have the same outer atoms, filed under the last of those.
typedef struct {
    uint64_t outer;
    double scalar;
    double *row; // NULL if they have no inner atom
} Term;

static Term terms[MAX_ATOMS + 1][MAX_TERMS]; // those without outer atoms come first
static int term_counts[MAX_ATOMS + 1], outer_count;

typedef struct {
    Row total;
    double outer[MAX_ATOMS];
} Sums;

static void add_formula(double weight, uint64_t atoms) {
    uint64_t outer = atoms >> INNER, inner = atoms & (ROW - 1);
    int list = outer ? 64 - __builtin_clzll(outer) : 0, i = 0;
    while (i < term_counts[list] && terms[list][i].outer != outer) i++;
    if (i == MAX_TERMS) exit(1);
    Term *term = &terms[list][i];
    term_counts[list] += i == term_counts[list];
    term->outer = outer;
    if (!inner) {
        term->scalar += weight;
        return;
    }
    if (!term->row) term->row = memset(aligned_alloc(64, sizeof(Row)), 0, sizeof(Row));
    for (uint64_t cell = 0; cell < ROW; cell++) term->row[cell] += (cell & inner) == inner ? weight : 0;
}

// Lists the rows of the terms that an outer atom completes, and multiplies the scale by their scalars.
static int completed(int atom, uint64_t state, double *scale, const double **rows) {
    int count = 0;
    for (const Term *term = terms[atom + 1]; term < terms[atom + 1] + term_counts[atom + 1]; term++) {
        if (term->outer & ~state) continue;
        *scale *= term->scalar;
        if (term->row) rows[count++] = term->row;
    }
    return count;
}

// Sums the worlds that set an atom as the last so far, and then any later ones.
static double visit(int atom, uint64_t state, const double *before, double scale, Sums *sums, int first_free) {
    Row row;
    const double *rows[MAX_TERMS];
    int count = completed(atom, state, &scale, rows);
    for (; count > 1; before = row) {
        const double *factor = rows[--count];
        for (int i = 0; i < ROW; i++) row[i] = before[i] * factor[i];
    }
    const double *last = rows[0]; // every outer atom is paired with the inner ones
    double sum = 0, *total = sums->total;
#pragma omp simd reduction(+ : sum) simdlen(16)
    for (int i = 0; i < ROW; i++) {
        double score = before[i] * last[i];
        row[i] = score;
        total[i] += scale * score;
        sum += score;
    }
    sum *= scale;
    for (int next = first_free; next < outer_count; next++) {
        double more = visit(next, state | 1ull << next, row, scale, sums, next + 1);
        sums->outer[next] += more;
        sum += more;
    }
    return sum;
}

int main(int argc, char **argv) {
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!file) return fputs("usage: peer MODEL\n", stderr), 2;
    for (char line[256], *at; fgets(line, sizeof line, file);) {
        double weight = strtod(line, &at);
        uint64_t atoms = 0;
        while ((at = strstr(at, "(S"))) atoms |= 1ull << strtol(at + 2, &at, 10);
        if (atoms) add_formula(weight, atoms);
        if (atoms >> INNER >> outer_count) outer_count = 64 - __builtin_clzll(atoms) - INNER;
    }
    for (int list = 0; list <= outer_count; list++)
        for (Term *term = terms[list]; term < terms[list] + term_counts[list]; term++) {
            term->scalar = exp(term->scalar);
            for (int i = 0; term->row && i < ROW; i++) term->row[i] = exp(term->row[i]);
        }

    double all = 0, up[MAX_ATOMS] = {0};
#pragma omp parallel for reduction(+ : all, up[ : MAX_ATOMS])
    for (uint64_t state = 0; state < 1 << SHARED; state++) { // the threads share out the first outer atoms
        Row row;
        Sums sums = {0};
        const double *rows[MAX_TERMS];
        double scale = 1;
        for (int i = 0; i < ROW; i++) row[i] = 1;
        for (int atom = 0; atom < SHARED; atom++)
            for (int count = completed(atom, state, &scale, rows); count--;)
                for (int i = 0; i < ROW; i++) row[i] *= rows[count][i];
        double sum = visit(-1, state, row, scale, &sums, SHARED);
        all += sum;
        for (int atom = 0; atom < outer_count; atom++) up[INNER + atom] += state >> atom & 1 ? sum : sums.outer[atom];
        for (int atom = 0; atom < INNER; atom++)
            for (int i = 0; i < ROW; i++) up[atom] += i >> atom & 1 ? sums.total[i] : 0;
    }
    for (int atom = 0; atom < INNER + outer_count; atom++) printf("%.9f Up(S%d)\n", up[atom] / all, atom);
}
