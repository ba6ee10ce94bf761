"""All that a prompt, or the output of a failed command, calls up."""

from git_kyb.read.cues.error_lines import error_lines
from git_kyb.read.cues.failures import by_errors
from git_kyb.read.cues.finding import Finding
from git_kyb.read.cues.names import by_names
from git_kyb.read.cues.prompts import by_prompt
from git_kyb.read.cues.rejections import by_rejection
from git_kyb.read.cues.sources import SourceFinding, best_source
from git_kyb.read.cues.wording import passages
from git_kyb.read.filters import Selection
from git_kyb.read.loaded_model import available_model


def by_text(
    selection: Selection, text: str, *, failed: bool, quick: bool
) -> tuple[list[Finding], SourceFinding | None]:
    """The entries, or failing those a source."""
    memory = selection.corpus.memory
    # People paste errors into prompts too.
    errors = error_lines(text, has_failed=failed) if failed or ":" in text else []
    prompt = "" if failed else text
    model = available_model(memory, quick) if passages(prompt) else None
    findings: list[Finding] = []
    if selection.total:
        findings += by_errors(selection, errors)
        findings += by_rejection(selection, prompt, model)
        findings += by_names(selection, prompt)
        findings += by_prompt(selection, prompt, model, quick)
    return findings, None if findings else best_source(memory, prompt, errors, model, quick)
