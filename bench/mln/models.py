"""Seeded models for run.py, each at a usual size and at about ten times the work."""

import itertools
import random
import shutil
from pathlib import Path

# The lines of the model, those of the evidence, and the arguments.
Case = tuple[list[str], list[str], str]


def weight(rng: random.Random, size: float = 1) -> str:
    return f"{rng.uniform(-size, size):.3f}"


def chain(rng: random.Random, length: int, states: int) -> Case:
    """A hidden Markov model."""
    model = ["Before(time, time)", "Heard(time, sound)", "State(time, state!)"]
    model += [f"{weight(rng)} Before(?s, ?t) ^ State(?s, S{i}) ^ State(?t, S{j})" for i in range(states) for j in range(states)]
    model += [f"{weight(rng)} Heard(?t, O{o}) ^ State(?t, S{i})" for i in range(states) for o in range(3)]
    evidence = [f"Before(T{t}, T{t + 1})" for t in range(length - 1)] + [f"Heard(T{t}, O{rng.randrange(3)})" for t in range(length)]
    return model, evidence, "-q State --cw"


def grid(rng: random.Random, side: int) -> Case:
    """An Ising model under a noisy picture."""
    model = ["Beside(pixel, pixel)", "Bright(pixel)", "Lit(pixel)", "0.6 Beside(?p, ?q) => (Lit(?p) <=> Lit(?q))", "0.8 Bright(?p) <=> Lit(?p)"]
    evidence = []
    for y, x in itertools.product(range(side), repeat=2):
        evidence += [f"Beside(P{y}_{x}, P{v}_{u})" for v, u in ((y, x + 1), (y + 1, x)) if max(u, v) < side]
        evidence += [f"Bright(P{y}_{x})"] * (rng.random() < 0.4)
    return model, evidence, "-q Lit --cw"


def crowd(people: int) -> Case:
    """Contagion, where who meets whom is unknown too."""
    model = ["Meets(person, person)", "Ill(person)", "Coughs(person)", "-2 Meets(?x, ?y)", "-1 Ill(?x)"]
    model += ["1.4 Ill(?x) => Coughs(?x)", "0.9 Meets(?x, ?y) => (Ill(?x) <=> Ill(?y))"]
    evidence = ["person = {" + ", ".join(f"P{i}" for i in range(people)) + "}", "Ill(P0)", "!Coughs(P1)", "Meets(P2, P3)"]
    return model, evidence, "-q Ill,Coughs,Meets"


def company(people: int) -> Case:
    """A crowd in which hardly anybody is alone."""
    model, evidence, arguments = crowd(people)
    return [*model, "2.3 EXIST ?y (Meets(?x, ?y))"], evidence, arguments


def acquainted(rng: random.Random, people: int) -> Case:
    """A crowd with as many known meetings as people."""
    model, evidence, _ = crowd(people)
    return model, evidence + [f"Meets(P{rng.randrange(people)}, P{rng.randrange(people)})" for _ in range(people)], "-q Ill,Coughs"


def habits(people: int) -> Case:
    """A crowd whose meetings spread two habits as well."""
    model, evidence, _ = crowd(people)
    model += ["Runs(person)", "Drinks(person)", "0.4 Runs(?x) => !Drinks(?x)"]
    model += [f"0.3 Meets(?x, ?y) => ({habit}(?x) <=> {habit}(?y))" for habit in ("Runs", "Drinks")]
    return model, evidence[:2], "-q Ill,Runs,Drinks"


def dense(rng: random.Random, atoms: int) -> Case:
    """Every pair is coupled, and twice as many triples as there are atoms."""
    scopes = [[i] for i in range(atoms)] + list(itertools.combinations(range(atoms), 2)) + [rng.sample(range(atoms), 3) for _ in range(2 * atoms)]
    return ["Up(spin)"] + [weight(rng, 0.6) + " " + " ^ ".join(f"Up(S{i})" for i in scope) for scope in scopes], [], "-q Up"


def write(folder: Path) -> list[Path]:
    rng = random.Random(1)
    cases = {
        "crowd-4": crowd(4), "crowd-30": crowd(30), "crowd-100": crowd(100),
        "chain-200": chain(rng, 200, 4), "chain-2000": chain(rng, 2000, 4), "chain-200-of-20": chain(rng, 200, 20),
        "grid-12": grid(rng, 12), "grid-15": grid(rng, 15), "dense-30": dense(rng, 30), "dense-33": dense(rng, 33),
        "company-30": company(30), "acquainted-100": acquainted(rng, 100), "habits-30": habits(30),
    }  # fmt: skip
    for name, (model, evidence, arguments) in cases.items():
        (folder / name).mkdir(parents=True)
        (folder / name / "model.mln").write_text("\n".join(model) + "\n")
        (folder / name / "evidence.db").write_text("\n".join(evidence) + "\n")
        (folder / name / "args").write_text(f"-i model.mln -e evidence.db {arguments}\n")
        if name.startswith("dense"):
            shutil.copy(Path(__file__).with_name("peer.c"), folder / name)
    return [folder / name for name in cases]
