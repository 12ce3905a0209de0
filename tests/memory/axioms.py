"""The outcomes that the standards allow a litmus program, found from their axioms.

This shares nothing with riffle's model. It tries every modification order and every choice of what
each read reads from, and keeps the consistent ones. Where C11 and C++20 differ, it allows only what
both do: release sequences are C11's, and the order of seq_cst operations obeys the rules of each.
"""

import itertools
from dataclasses import dataclass

ACQUIRES = {"acquire", "acq_rel", "seq_cst"}
RELEASES = {"release", "acq_rel", "seq_cst"}


@dataclass(frozen=True)
class Op:
    kind: str  # load, store, add, swap, strong, weak, fence, lock or unlock
    place: str = ""
    order: str = "relaxed"
    value: int = 0
    expected: int = 0
    failure: str = "relaxed"
    foreign: bool = False  # it is made by code that riffle cannot see

    @property
    def has_result(self):
        return self.kind in ("load", "add", "swap", "strong", "weak")


@dataclass
class Event:
    thread: int
    op: Op
    reads: bool
    writes: bool
    order: str


def events_of(threads, successes):
    events = []
    succeeds = iter(successes)
    for thread, ops in enumerate(threads):
        for op in ops:
            if op.kind in ("strong", "weak") and not next(succeeds):
                events.append(Event(thread, op, True, False, op.failure))
            else:
                reads = op.has_result or op.kind == "lock"
                events.append(Event(thread, op, reads, op.kind not in ("load", "fence"), op.order))
    return events


def reads_rightly(event, value):
    op = event.op
    if op.kind in ("strong", "weak", "lock") and event.writes:
        return value == op.expected
    return op.kind != "strong" or value != op.expected


def histories(events, place):
    """Each is the writes in order, each event's rank among them, what it read, and the last value.

    The nth write has rank 2n, and a load of it 2n + 1. One event is coherence-ordered before
    another exactly if its rank is lower.
    """
    here = [i for i, event in enumerate(events) if event.op.place == place]
    loads = [i for i in here if not events[i].writes]
    pairs = [(a, b) for a, b in itertools.combinations(here, 2) if in_sequence(events, a, b)]
    for writes in itertools.permutations(i for i in here if events[i].writes):
        values = [0]
        for i in writes:
            op = events[i].op
            values.append(values[-1] + op.value if op.kind == "add" else op.value)
        for sources in itertools.product(range(len(values)), repeat=len(loads)):
            rank = {i: 2 * n for n, i in enumerate(writes, 1)}
            rank |= {i: 2 * n + 1 for i, n in zip(loads, sources, strict=True)}
            read = {i: values[(rank[i] - 1) // 2] for i in here if events[i].reads}
            if all(rank[a] <= rank[b] for a, b in pairs) and all(
                reads_rightly(events[i], value) for i, value in read.items()
            ):
                yield writes, rank, read, values[-1]


def in_sequence(events, a, b):
    return a < b and events[a].thread == events[b].thread


def closure(edges):
    """`edges[a]` has a bit for each event that comes after a."""
    edges = list(edges)
    for via in range(len(edges)):
        for a in range(len(edges)):
            if edges[a] >> via & 1:
                edges[a] |= edges[via]
    return edges


def has_cycle(edges):
    return any(after >> a & 1 for a, after in enumerate(closure(edges)))


def heads_of(events, writes):
    """Those of the writes whose release sequence, were they releases, would hold the last."""
    return [
        head
        for n, head in enumerate(writes)
        if all(events[w].reads or events[w].thread == events[head].thread for w in writes[n + 1 :])
    ]


def happens_before(events, chosen):
    ids = range(len(events))
    fences = [i for i in ids if events[i].op.kind == "fence"]
    edges = [sum(1 << b for b in ids if in_sequence(events, a, b)) for a in ids]
    for writes, rank, read, _ in chosen:
        for reader in read:
            ends = [reader] + [f for f in fences if in_sequence(events, reader, f)]
            acquirers = sum(1 << end for end in ends if events[end].order in ACQUIRES)
            for head in heads_of(events, writes[: (rank[reader] - 1) // 2]):
                for start in [head] + [f for f in fences if in_sequence(events, f, head)]:
                    if events[start].order in RELEASES:
                        edges[start] |= acquirers
    return closure(edges)


def is_consistent(events, chosen):
    before = happens_before(events, chosen)
    ids = range(len(events))
    if any(before[a] >> a & 1 for a in ids):
        return False
    ordered = [(a, b) for _, rank, _, _ in chosen for a in rank for b in rank if rank[a] < rank[b]]
    if any(before[b] >> a & 1 for a, b in ordered):
        return False
    total = [i for i in ids if events[i].order == "seq_cst"]
    fences = [i for i in total if events[i].op.kind == "fence"]
    mask = sum(1 << i for i in total)
    edges = [before[a] & mask if a in total else 0 for a in ids]
    for a, b in ordered:
        later = (1 << b & mask) | sum(1 << f for f in fences if before[b] >> f & 1)
        for earlier in [a] * (a in total) + [f for f in fences if before[f] >> a & 1]:
            edges[earlier] |= later
    return not has_cycle(edges)


def keeps_order(events, chosen, sequential):
    """Whether no value is read before it is written; or if `sequential`, after it is replaced."""
    ids = range(len(events))
    edges = [sum(1 << b for b in ids if in_sequence(events, a, b)) for a in ids]
    for _, rank, read, _ in chosen:
        for a, b in itertools.permutations(rank, 2):
            is_source = b in read and events[a].writes and rank[a] == (rank[b] - 1) // 2 * 2
            if is_source or (sequential and rank[a] < rank[b]):
                edges[a] |= 1 << b
    return not has_cycle(edges)


def outcomes(threads, places):
    """Those allowed, less load buffering; and those of them that need no weak memory.

    An outcome is the results in program order, and then the last value of each of `places`.
    """
    allowed, sequential = set(), set()
    ops = [op for ops in threads for op in ops]
    locks = sorted({op.place for op in ops if op.kind == "lock"})
    exchanges = sum(op.kind in ("strong", "weak") for op in ops)
    for successes in itertools.product((True, False), repeat=exchanges):
        events = events_of(threads, successes)
        for chosen in itertools.product(*(histories(events, p) for p in [*places, *locks])):
            read = {i: value for history in chosen for i, value in history[2].items()}
            results = [result_of(events[i], read[i]) for i in sorted(read) if ops[i].has_result]
            outcome = (*results, *(history[3] for history in chosen[: len(places)]))
            fails_weakly = any(
                ops[i].kind == "weak" and not events[i].writes and value == ops[i].expected
                for i, value in read.items()
            )
            if outcome in sequential:
                continue
            if not fails_weakly and keeps_order(events, chosen, True):
                sequential.add(outcome)
            elif outcome not in allowed and keeps_order(events, chosen, False):
                allowed |= {outcome} if is_consistent(events, chosen) else set()
    return allowed | sequential, sequential


def result_of(event, value):
    """An exchange gives 255 if it succeeds."""
    return 255 if event.op.kind in ("strong", "weak") and event.writes else value
