"""The best dependency tree with exactly one root, by the algorithm of Chu, Liu and Edmonds."""

import numpy as np


def best_tree(scores: np.ndarray) -> list[int]:
    """`scores` is [words, 1 + words]: each word's score for the root and for every word as its head."""
    nodes = len(scores) + 1
    graph = np.full((nodes, nodes), -np.inf)
    graph[1:] = scores
    # A second root then costs more than any choice of other arcs could win back.
    graph[1:, 0] -= 1 + nodes * np.ptp(graph[1:])
    np.fill_diagonal(graph, -np.inf)

    # Each cycle among the best heads becomes one node, until there is none.
    contractions = []
    while len(cycle := np.array(_find_cycle(heads := graph.argmax(1)))):
        rest = np.setdiff1d(np.arange(len(graph)), cycle)
        entering = graph[np.ix_(cycle, rest)] - graph[cycle, heads[cycle], None]
        leaving = graph[np.ix_(rest, cycle)]
        contractions.append((heads, cycle, rest, entering.argmax(0), leaving.argmax(1)))
        graph = np.block([[graph[np.ix_(rest, rest)], leaving.max(1)[:, None]], [entering.max(0), -np.inf]])

    for outer, members, rest, entered_at, left_at in reversed(contractions):
        *of_rest, of_cycle = heads
        for place, head in enumerate(of_rest):
            outer[rest[place]] = rest[head] if head < len(rest) else members[left_at[place]]
        outer[members[entered_at[of_cycle]]] = rest[of_cycle]
        heads = outer
    return heads[1:].tolist()


def _find_cycle(heads: np.ndarray) -> list[int]:
    rooted = {0}
    for node in range(1, len(heads)):
        path: dict[int, int] = {}
        while node not in rooted:
            if node in path:
                return list(path)[path[node] :]
            path[node] = len(path)
            node = int(heads[node])
        rooted.update(path)
    return []
