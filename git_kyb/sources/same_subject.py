"""For a change, the earlier commits to the same files whose messages are about the same thing.

Blame alone misses a commit whose lines the change does not touch, such as the one that made a new
option necessary.
"""

import re
from collections.abc import Sequence

from git_kyb.code.blame import Lines
from git_kyb.code.commits import OFFLINE
from git_kyb.git.objects_plumbing import lines as as_input
from git_kyb.sources.explaining import Explanation, read_commits
from git_kyb.sources.ranking import part_of, rank_sources
from git_kyb.sources.source_index import SourceIndex, View

_MESSAGES_READ = 20
_LONGEST_QUERY = 2000
_CANDIDATES = 100
# Beyond those that blame has found.
_MOST_ADDED = 3
_LEAST_SHARE = 0.4
# Such a line cites another commit, and says nothing of the subject.
_CITATION = re.compile(r"^.*\b(?=[a-f]*\d)[0-9a-f]{7,64}\b.*$", re.MULTILINE)


def with_same_subject(
    index: SourceIndex,
    view: View,
    blamed: Sequence[Explanation],
    changed: Sequence[Lines],
    commits: Sequence[str],
) -> list[Explanation]:
    """Rank again what blame found for a change, and add to it, by the messages of the change's `commits`."""
    own = read_commits(index.repository, commits[:_MESSAGES_READ]).values()
    query = _CITATION.sub("", "\n".join(f"{one.title}\n{one.text}" for one in own))[:_LONGEST_QUERY]
    if not (query.strip() and changed):
        return list(blamed)
    newest, paths = max(one.time for one in own), {one.path for one in changed}
    scored, _ = rank_sources(part_of(index, view, ["commits"]), query, _CANDIDATES, None, 0)
    later = set(index.numbers_of(commits).values())
    earlier = [one for one in scored if one.doc not in later and index.times[one.doc] <= newest]
    scores = {one.doc: one.score for one in sorted(earlier, key=lambda one: -one.score)[:_CANDIDATES]}
    documents = index.documents(list(scores))
    shares = {documents[doc].id: score / max(scores.values()) for doc, score in scores.items()}
    best = max((one.score for one in blamed), default=0) or 1
    ranked = [one._replace(score=one.score / best + shares.get(one.document.id, 0)) for one in blamed]
    known = {one.document.id for one in blamed}
    added = [
        Explanation(one, shares[one.id], min(paths.intersection(one.paths)))
        for one in map(documents.__getitem__, scores)
        if one.id not in known and shares[one.id] >= _LEAST_SHARE and not paths.isdisjoint(one.paths)
    ][:_MOST_ADDED]
    if added:
        # The view is that of HEAD, which may have commits that the change was not built on.
        asked = as_input([*(one.document.id for one in added), f"^{changed[0].revision}"])
        beside = index.repository.git(
            "rev-list", "--stdin", stdin=asked, check=False, environment=OFFLINE
        ).text
        ranked += [one for one in added if one.document.id not in beside]
    return sorted(ranked, key=lambda one: (-one.score, one.document.id))
