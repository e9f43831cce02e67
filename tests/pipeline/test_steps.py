from concurrent.futures import ThreadPoolExecutor
from functools import partial

from hypothesis import given
from hypothesis import strategies as st

from westphalia.pipeline import registry
from westphalia.pipeline.plan import predecessors
from westphalia.pipeline.steps import Computation, Outcome, Step, execute
from westphalia.states.reads import Reads


class Threads(ThreadPoolExecutor):
    """Stands for the workers, without the time that a process takes to start."""

    count = 2

    def stop(self):
        pass


def analysis(name, follows, log, *, fails=False, weight=0):
    def finish(computed):
        computed()
        log.append(("end", name))
        return Outcome("done")

    def run():
        log.append(("begin", name))
        return Computation(partial(divmod, 1, 0 if fails else 1), finish)

    return Step(name, "analysis", run, needs=follows, follows=follows, weight=weight)


def alone(name, log):
    return Step(name, "publish", lambda: log.extend([("begin", name), ("end", name)]) or Outcome("done"))


def states(steps, **options):
    with Threads(2) as workers:
        return {outcome.name: outcome.state for outcome in execute(steps, workers, **options)}


plans = st.lists(st.tuples(st.sets(st.integers(0, 6)), st.integers(0, 3), st.booleans()), max_size=7)
"""For each analysis the places of those that it reads, its weight, and whether it fails."""


def planned(plan, log, *, with_failures):
    analyses = [
        analysis(str(at), {str(read) for read in reads if read < at}, log, weight=weight, fails=fails and with_failures)
        for at, (reads, weight, fails) in enumerate(plan)
    ]
    return [alone("load", log), *analyses, alone("publish", log)]


@given(plans)
def test_no_step_begins_before_those_that_it_follows_have_ended(plan):
    steps = planned(plan, log := [], with_failures=False)
    states(steps)
    for step in steps[1:-1]:
        for earlier in ("load", *step.follows):
            assert log.index(("end", earlier)) < log.index(("begin", step.name))
    assert log[-2:] == [("begin", "publish"), ("end", "publish")]


@given(plans)
def test_steps_side_by_side_end_in_the_states_of_steps_in_turn(plan):
    steps = planned(plan, [], with_failures=True)
    assert states(steps) == {outcome.name: outcome.state for outcome in execute(steps)}


def test_an_awaited_step_and_the_longest_begin_together_and_the_third_waits_for_a_place():
    log = []
    states(
        [
            analysis("short", (), log, weight=2),
            analysis("awaited", (), log),
            analysis("follower", {"awaited"}, log),
            analysis("long", (), log, weight=9),
        ]
    )
    assert log[:2] == [("begin", "awaited"), ("begin", "long")]
    assert log[2][0] == "end"


def test_a_failure_before_the_flow_began_blocks_what_needs_it():
    steps = [alone("load", []), analysis("reader", {"load"}, [])]
    assert states(steps, ended=[Outcome("failed", name="load")]) == {"reader": "blocked"}


def test_an_analysis_follows_one_whose_result_it_reads():
    assert predecessors("b", {"topology": Reads(), "a": Reads(), "b": Reads(years=("h1_image",))}) == {"topology"}


def test_an_analysis_follows_an_earlier_one_that_reads_its_last_result():
    assert predecessors("topology", {"a": Reads(years=("h1_image",)), "topology": Reads()}) == {"a"}


def test_an_analysis_with_inputs_that_only_the_graph_knows_follows_all_earlier_ones():
    assert predecessors("b", {"a": Reads(), "b": Reads(variables=("x",)), "c": Reads()}) == {"a"}


def test_an_analysis_follows_the_one_whose_variable_it_names():
    assert predecessors("b", {"topology": Reads(), "a": Reads(), "b": Reads(variables=("h1_pc1",))}) == {"topology"}


def test_our_analyses_wait_only_for_the_results_that_they_use():
    reads = {analysis.name: analysis.reads(analysis.options()) for analysis in registry.ANALYSES}
    assert {name: earlier for name in reads if (earlier := predecessors(name, reads))} == {
        "classes": {"topology"},
        "latent": {"topology"},
        "subgraphs": {"topology"},
        "sar": {"topology", "subgraphs"},
    }
