import asyncio
import threading

import pytest

from git_kyb.web.turns import Turns


def test_slow_requests_do_not_hold_up_a_quick_one_and_an_error_reaches_its_caller():
    async def serve():
        turns, quick_is_done = Turns(8), threading.Event()
        slow = [turns.run(lambda: quick_is_done.wait(30)) for _ in range(5)]
        assert await asyncio.gather(*slow, turns.run(quick_is_done.set)) == [*[True] * 5, None]
        with pytest.raises(ZeroDivisionError):
            await turns.run(lambda: 1 / 0)

    asyncio.run(serve())
