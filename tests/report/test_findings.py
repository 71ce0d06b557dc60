import math

from deeplo.config.experiment import Claim
from deeplo.report.experiments.open_claims import open_claims
from deeplo.report.exports import finding_row
from deeplo.report.findings import _caption, about_intervals, interval_text
from deeplo.stats.intervals import Estimate
from deeplo.stats.verdicts import Finding, Size

SEEDS, ONE_SEED = Estimate(0.1, 0.01, 5), Estimate(0.1, 0.01, 5, covers_draw=False)


def test_the_caption_says_what_each_interval_covers():
    findings = [
        Finding("plain", "holds", SEEDS, 0.01),
        Finding("by t", "holds", SEEDS, 0.01),
        Finding("measured", "holds", SEEDS, 0.01, quantity="drift"),
        Finding("once", "unclear", ONE_SEED),
    ]
    claims = [Claim(name="by t", runs={}, above=0, test="paired_t")]
    assert _caption(findings, [], claims) == (
        "Paired differences in score or drift; p is Holm-adjusted. Intervals cover the draw and the scored examples; "
        "for paired t-tests and drift, the draw alone. A difference without p is from one seed, which cannot show "
        "how much the draw matters, so there is no verdict."
    )
    assert _caption([findings[1], Finding("absent", "not run")], [], claims).endswith("cover the draw alone.")


def test_only_a_widened_interval_is_said_to_allow_for_several_tests():
    assert "several" not in about_intervals([Finding("alone", "helps", SEEDS, 0.01)])
    assert "97.5%, to allow" in about_intervals([Finding("one", "helps", Estimate(0.1, 0.01, 5, level=0.025), 0.01)])


def test_an_interval_is_cut_at_the_highest_score_and_an_endless_one_is_left_empty():
    assert interval_text(Estimate(0.9, 0.5, 1e9), highest=1) == "0.000 to 1.000"
    assert interval_text(Estimate(0.9, 0.5, 1e9), highest=100) == "0.000 to 1.880"
    row = finding_row(Finding("once", "unclear", Estimate(0.1, math.inf, 1)))
    assert [row[name] for name in ("difference", "standard_error", "low", "high")] == [0.1, None, None, None]


def test_an_unclear_claim_shows_its_leaning_the_room_for_the_papers_figure_and_its_seeds():
    claims = [Claim(name=name, runs={}, above=0, paper=paper) for name, paper in (("a", 0.01), ("b", 0.1))]
    findings = [
        Finding("a", "unclear", Estimate(0.005, 0.01, 5), 0.5, size=Size(3, 6), to_settle=Size(48, 96)),
        Finding("b", "unclear", Estimate(-0.001, 0.01, 5), 0.9, size=Size(1, 8), to_settle=Size(239, 1912, 265)),
    ]
    (table,) = open_claims(claims, "quick", findings)
    assert table.rows == [
        ["a", "holds", "possible", "6 (3 seeds)", "96 (48 seeds)"],
        ["b", "fails", "ruled out", "8 (1 seed)", "2,000 (240 seeds), on 270 times the test data"],
    ]
