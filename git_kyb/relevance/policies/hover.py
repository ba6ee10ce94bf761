"""What is shown unasked for a line: of all that `why` gives, only what is surely about that line."""

from git_kyb.relevance.evidence import Evidence
from git_kyb.relevance.explaining import LEAST_WORTH
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.policies import why
from git_kyb.relevance.question import Question
from git_kyb.text.reasons import says_why, without_subjects

# What is said of a wider change is seldom about any one of its lines.
_MOST_FILES = 20


def choose(question: Question, known: Knowledge) -> why.Reasons:
    """The entries, and at most one source."""
    entries, sources, _ = why.choose(question, known, None)
    best = [one for one in map(_as_shown, sources) if _explains(one)][:1]
    return why.Reasons([one for one in entries if _is_close(one)], best, len(best))


def _is_close(entry: Evidence) -> bool:
    """An entry about a folder would turn up on every line in it, and so would a guess about a file."""
    is_reviewed = entry.located.standing != "unreviewed"
    return entry.cue in ("line", "symbol") or (entry.cue == "file" and is_reviewed)


def _as_shown(source: Evidence) -> Evidence:
    document = source.passage.document
    shown = document._replace(text=without_subjects(document.text))
    return source._replace(subject=source.passage._replace(document=shown))


def _explains(source: Evidence) -> bool:
    shown = source.passage.document
    is_wide = any(one.document.path_count > _MOST_FILES for one in (source.passage, *source.also))
    wrote_it = source.cue == "line" and source.strength > LEAST_WORTH and not is_wide
    return (wrote_it or source.cue == "review") and says_why(shown.title, shown.text)
