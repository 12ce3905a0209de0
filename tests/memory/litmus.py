"""Seeded litmus programs. Run as a script, it writes them as C to the file that it is given."""

import random
import sys
from dataclasses import replace
from pathlib import Path

from axioms import Op

PLACES = ("x", "y", "z")
COUNT = 600
ORDERS = {
    "load": ["relaxed", "acquire", "seq_cst"],
    "store": ["relaxed", "release", "seq_cst"],
    "other": ["relaxed", "acquire", "release", "acq_rel", "seq_cst"],
}
# The usual shapes, in which a capital is a store. Programs that are wholly random seldom have a
# cycle for an ordering to break.
SHAPES = {
    "MP": "XY yx",
    "SB": "Xy Yx",
    "LB": "xY yX",
    "S": "XY yX",
    "R": "XY Yx",
    "2+2W": "XY YX",
    "CoRR": "XX xx",
    "WRC": "X xY yx",
    "RWC": "X xy Yx",
    "ISA2": "XY yZ zx",
    "3.SB": "Xy Yz Zx",
    "Z6": "XY YZ Zx",
    "sequence": "XYY Y yx",
    "IRIW": "X Y xy yx",
}


def random_op(dice, letter, value, strength):
    kinds = ["store" if letter.isupper() else "load", "add", "swap", "strong", "weak"]
    kind = dice.choices(kinds, [16, 1, 1, 1, 1])[0]
    orders = ORDERS.get(kind, ORDERS["other"])
    order = orders[-1] if dice.random() < strength else dice.choice(orders)
    failure = dice.choice(["relaxed", {"seq_cst": "seq_cst", "relaxed": "relaxed"}.get(order, "")])
    failure = failure or ("relaxed" if order == "release" else "acquire")
    value *= 16 if kind == "add" else 1
    return Op(kind, letter.lower(), order, value, dice.randrange(3), failure)


def hide(op):
    """The same or a stronger operation, in code that has no hooks."""
    orders = {"load": "acquire", "store": "release", "fence": "seq_cst", "swap": "seq_cst"}
    return replace(op, order=orders[op.kind], foreign=True) if op.kind in orders else op


def random_program(dice):
    words = dice.choice(list(SHAPES.values())).split()
    if dice.random() < 0.4:
        at = dice.randrange(len(words))
        cut = dice.randint(0, len(words[at]))
        words[at] = words[at][:cut] + dice.choice("xyXY") + words[at][cut:]
    strength, fencing = dice.choice([0, 0, 0.6]), dice.choice([0, 0.5, 1])
    hiding, locking = dice.choice([0, 0, 0.4]), dice.choice([0] * 7 + [0.7])
    threads, written = [], dict.fromkeys(PLACES, 0)
    for word in words:
        ops = []
        for letter in word:
            if ops and dice.random() < fencing:
                ops.append(Op("fence", order=dice.choice([*ORDERS["other"][1:], "seq_cst"])))
            written[letter.lower()] += letter.isupper()
            ops.append(random_op(dice, letter, max(1, written[letter.lower()]), strength))
        ops = [hide(op) if dice.random() < hiding else op for op in ops]
        if len(threads) < 2 and dice.random() < locking:
            first = dice.randrange(len(ops))
            ops.insert(dice.randint(first, len(ops)), Op("unlock", "m", "release"))
            ops.insert(first, Op("lock", "m", "acquire", 1))
        threads.append(ops)
    return threads


def plain_program(shape, orders):
    written = dict.fromkeys(PLACES, 0)

    def op(letter):
        kind = "store" if letter.isupper() else "load"
        written[letter.lower()] += letter.isupper()
        return Op(kind, letter.lower(), ORDERS[kind][orders], written[letter.lower()])

    return [[op(letter) for letter in word] for word in shape.split()]


def programs():
    """Each shape with each strength of ordering, and then random ones."""
    dice = random.Random(1)
    usual = [plain_program(shape, orders) for shape in SHAPES.values() for orders in range(3)]
    return usual + [random_program(dice) for _ in range(COUNT - len(usual))]


def call_of(op):
    place, order = f"&{op.place}", f"memory_order_{op.order}"
    if op.foreign:
        return f"foreign_{op.kind}({'&x' if op.kind == 'fence' else place}, {op.value})"
    if op.kind in ("strong", "weak"):
        exchange = f"atomic_compare_exchange_{op.kind}_explicit({place}, &seen, {op.value}"
        return (
            f"(seen = {op.expected}, {exchange}, {order}, memory_order_{op.failure}) ? 255 : seen)"
        )
    return {
        "load": f"atomic_load_explicit({place}, {order})",
        "store": f"atomic_store_explicit({place}, {op.value}, {order})",
        "add": f"atomic_fetch_add_explicit({place}, {op.value}, {order})",
        "swap": f"atomic_exchange_explicit({place}, {op.value}, {order})",
        "fence": f"atomic_thread_fence({order})",
        "lock": "pthread_mutex_lock(&m)",
        "unlock": "pthread_mutex_unlock(&m)",
    }[op.kind]


def source():
    lines, table = ['#include "litmus.h"'], []
    for number, threads in enumerate(programs()):
        names = [f"thread_{number}_{i}" for i in range(len(threads))]
        for name, ops in zip(names, threads, strict=True):
            lines += [f"static void *{name}(void *out) {{", "  int seen = 0;", "  long all = 1;"]
            for op in ops:
                lines.append(f"  {'all = all << 8 | ' * op.has_result}{call_of(op)};")
            lines += ["  (void)seen;", "  *(long *)out = all;", "  return NULL;", "}"]
        table.append("{" + ", ".join(names) + "},")
    lines += ["const litmus_program litmus_programs[] = {", *table, "};"]
    return "\n".join([*lines, f"const unsigned litmus_count = {len(table)};", ""])


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(source())
