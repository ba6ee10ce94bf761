"""The entry point, which offers the command to the warm process before anything heavy is imported."""

import gc
import os
import sys

from git_kyb.import_path import own_path

_INTERRUPTED = 130
# At Python's own threshold, looking for cycles takes a tenth of a command's time and finds none.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    sys.path[:] = own_path()
    from git_kyb.cli import output
    from git_kyb.warm import client as warm_client

    arguments = sys.argv[1:]
    try:
        terminal = output.this_terminal()
        answer: output.Answer | None
        if arguments[:1] == ["hook"]:
            from git_kyb.cli.commands.hook import run_hook

            answer = run_hook(arguments[1:])
        elif arguments[:1] == [warm_client.HOOK]:
            from git_kyb.cli.commands.agent_hook import run_agent_hook

            answer = run_agent_hook(arguments[1:])
        else:
            try:
                answer = warm_client.ask(arguments, vars(terminal), output.Answer)
            except warm_client.OutcomeUnknown:
                from git_kyb.cli.session import report_unknown_outcome

                answer = report_unknown_outcome(arguments, terminal)
        if answer is None:
            from git_kyb.cli.main import run

            answer = run(arguments, terminal)
        status = answer.deliver()
        output.flush_quietly()
    except KeyboardInterrupt:
        status = _INTERRUPTED
        output.flush_quietly()
    except BrokenPipeError:
        status = output.PIPE_CLOSED
    # Unloading the model and the libraries would take longer than many a whole command.
    os._exit(status)
