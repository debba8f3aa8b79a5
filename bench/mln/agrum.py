"""Grounds a simple Markov logic network as a Markov random field, and times pyAgrum's junction tree on it.

It reads soft formulas without quantifiers, equalities or templates, in which ^ and v are not mixed without brackets.
"""

import itertools
import math
import re
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyagrum

Atom = tuple[str, tuple[str, ...]]
ATOM = re.compile(r"(\w+)\(([^()]*)\)")
# A graph in which every variable of some part has this many neighbours needs tables beyond any memory.
TOO_DENSE = 24


@dataclass
class Field:
    model: pyagrum.MarkovRandomField
    # The atom that each value of each variable makes true, if any.
    atoms: dict[str, list[str | None]]


def atom_of(match: re.Match[str]) -> Atom:
    return match[1], tuple(argument.strip() for argument in match[2].split(","))


def text_of(atom: Atom) -> str:
    return f"{atom[0]}({','.join(atom[1])})"


def lines(path: Path) -> list[str]:
    return [line for raw in path.read_text().splitlines() if (line := raw.split("//")[0].strip())]


def truth(tokens: list[str], values: list[np.ndarray]) -> np.ndarray:
    """Takes a formula from the front of the tokens, in which an atom is its index among the values."""

    def item() -> np.ndarray:
        token = tokens.pop(0)
        if token == "!":
            return ~item()
        if token != "(":
            return values[int(token)]
        inside = truth(tokens, values)
        tokens.pop(0)
        return inside

    def junction() -> np.ndarray:
        result = item()
        while tokens and tokens[0] in ("^", "v"):
            result = result & item() if tokens.pop(0) == "^" else result | item()
        return result

    left = junction()
    if tokens and tokens[0] in ("=>", "<=>"):
        return ~left | junction() if tokens.pop(0) == "=>" else left == junction()
    return left


class Grounder:
    def __init__(self, case: Path, arguments: list[str]) -> None:
        self.is_standard = "standard" in arguments
        self.declared: dict[str, tuple[str, ...]] = {}
        self.domains: dict[str, set[str]] = defaultdict(set)
        self.facts: dict[Atom, bool] = {}
        self.rules: list[tuple[float, str]] = []
        self.atoms: dict[str, list[str | None]] = {}
        self.tables: dict[tuple[str, ...], np.ndarray] = {}
        for name in ("model.mln", "evidence.db"):
            for line in lines(case / name):
                self.read(line, name == "model.mln")
        queried = arguments[arguments.index("-q") + 1].split(",")
        self.closed = {p for p, domains in self.declared.items() if "--cw" in arguments and p not in queried and domains[-1][-1] != "!"}

    def is_variable(self, term: str) -> bool:
        return term[0].islower() if self.is_standard else term[0] == "?"

    def read(self, line: str, is_model: bool) -> None:
        if listed := re.fullmatch(r"(\w+) *= *\{(.*)\}", line):
            self.domains[listed[1]].update(constant.strip() for constant in listed[2].split(","))
            return
        atoms = [atom_of(match) for match in ATOM.finditer(line)]
        if is_model and ATOM.fullmatch(line):
            self.declared.update(atoms)
            return
        if is_model:
            weight, formula = line.split(None, 1)
            self.rules.append((float(weight), formula))
        else:
            self.facts[atoms[0]] = line[0] != "!"
        for predicate, terms in atoms:
            for domain, term in zip(self.declared[predicate], terms):
                self.domains[domain.rstrip("!")].update([] if self.is_variable(term) else [term])

    def variable(self, atom: Atom) -> str:
        """A block must be over the last argument, and have no evidence."""
        last = self.declared[atom[0]][-1]
        name = text_of((atom[0], atom[1][:-1])) if last[-1] == "!" else text_of(atom)
        if name not in self.atoms and last[-1] == "!":
            self.atoms[name] = [text_of((atom[0], (*atom[1][:-1], value))) for value in sorted(self.domains[last[:-1]])]
        elif name not in self.atoms:
            self.atoms[name] = [None, name]
        return name

    def add_rule(self, weight: float, formula: str) -> None:
        atoms, numbers = [atom_of(match) for match in ATOM.finditer(formula)], itertools.count()
        tokens = re.findall(r"<=>|=>|\d+|\S", ATOM.sub(lambda _: f" {next(numbers)} ", formula))
        domains = {t: d.rstrip("!") for p, terms in atoms for t, d in zip(terms, self.declared[p]) if self.is_variable(t)}
        guards: list[dict[str, str]] = [{}]
        is_guarded = tokens[:2] == ["0", "=>"] or tokens[0] == "0" and set(tokens[1::2]) == {"^"}
        if is_guarded and atoms[0][0] in self.closed:
            pairs = (list(zip(atoms[0][1], terms)) for (p, terms), holds in self.facts.items() if holds and p == atoms[0][0])
            guards = [{t: c for t, c in pair if t in domains} for pair in pairs if all(t in domains or t == c for t, c in pair)]
        for guard in guards:
            rest = [v for v in domains if v not in guard]
            for constants in itertools.product(*(sorted(self.domains[domains[v]]) for v in rest)):
                binding = guard | dict(zip(rest, constants))
                self.add_grounding(weight, tokens, [(p, tuple(binding.get(t, t) for t in terms)) for p, terms in atoms])

    def add_grounding(self, weight: float, tokens: list[str], atoms: list[Atom]) -> None:
        unknown = {atom: self.variable(atom) for atom in atoms if atom not in self.facts and atom[0] not in self.closed}
        scope = tuple(sorted(set(unknown.values())))
        values = [np.array(self.facts.get(atom, False)) for atom in atoms]
        for i, atom in enumerate(atoms):
            if name := unknown.get(atom):
                values[i] = np.array([a == text_of(atom) for a in self.atoms[name]]).reshape([-1 if v == name else 1 for v in scope])
        if scope:
            self.tables[scope] = self.tables.get(scope, 0) + weight * truth(list(tokens), values)

    def is_too_dense(self) -> bool:
        scopes = list(self.tables)
        while scopes:
            neighbours: dict[str, set[str]] = defaultdict(set)
            for scope in scopes:
                for v in scope:
                    neighbours[v].update(scope)
            if all(len(around) > TOO_DENSE for around in neighbours.values()):
                return True
            scopes = [kept for scope in scopes if (kept := tuple(v for v in scope if len(neighbours[v]) > TOO_DENSE))]
        return False


def ground(case: Path, arguments: list[str]) -> Field | None:
    """Returns None if a junction tree is out of reach, or the model has a quantifier."""
    if "EXIST" in (case / "model.mln").read_text():
        return None
    grounder, model = Grounder(case, arguments), pyagrum.MarkovRandomField()
    for weight, formula in grounder.rules:
        grounder.add_rule(weight, formula)
    if grounder.is_too_dense():
        return None
    for name, values in grounder.atoms.items():
        model.add(pyagrum.RangeVariable(name, "", 0, len(values) - 1))
    model.beginTopologyTransformation()
    for scope, logs in grounder.tables.items():
        # Scaled so that the product along a chain stays in range. pyAgrum's first variable runs fastest.
        scores = np.exp(logs - math.log(np.exp(logs).sum() / logs.size * math.sqrt(logs.size) ** (len(scope) > 1)))
        model.addFactor(list(reversed(scope))).fillWith(scores.ravel().tolist())
    model.endTopologyTransformation()
    return Field(model, grounder.atoms)


def infer(field: Field, threads: int) -> tuple[float, dict[str, float]]:
    start = time.perf_counter()
    engine = pyagrum.ShaferShenoyMRFInference(field.model)
    engine.setNumberOfThreads(threads)
    engine.makeInference()
    posteriors = {name: engine.posterior(name) for name in field.atoms}
    seconds = time.perf_counter() - start
    return seconds, {atom: p for name, atoms in field.atoms.items() for atom, p in zip(atoms, posteriors[name].tolist()) if atom}
