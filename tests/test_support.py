import pytest

from gistlab.metrics.batch import Batch
from gistlab.metrics.support import supports
from gistlab.metrics.traits import TRAITS, traits_of_batch
from gistlab.text.document import parse_document


def supported_share(source, summary):
    return traits_of_batch(Batch([summary]), [parse_document(source)])[0, TRAITS.index("support")]


@pytest.mark.parametrize(
    ("source", "written"),
    [
        ("Costs rose by 5%, while fares fell by 9%.", "Costs rose by 5%."),
        ("We found that the drug lowered blood pressure.", "The drug lowered blood pressure."),
        (
            "The scheme, which began in 2019, carries 400 riders a day.",
            "The scheme carries 400 riders a day.",
        ),
        ("Sleep was longer (by 12 minutes) on leafy streets.", "Sleep was longer on leafy streets."),
        ("In this study, older trees gave more shade.", "Older trees gave more shade."),
    ],
)
def test_leaving_out_a_whole_clause_is_supported(source, written):
    assert supports(source, written)
    assert supported_share(source, written) == 1


@pytest.mark.parametrize(
    ("source", "written"),
    [
        ("Costs rose by 5%, while fares fell by 9%.", "Costs rose by 9%."),
        ("Costs rose by 5.5% last year.", "Costs rose by 5% last year."),
        ("The change was -3 degrees at night.", "The change was 3 degrees at night."),
        ("Growth of CD4+ cells was slow.", "Growth of CD4- cells was slow."),
        ("The drug did not lower blood pressure.", "The drug did lower blood pressure."),
        ("The drug lowered blood pressure.", "The drug never lowered blood pressure."),
        ("We found no evidence that the drug lowers pressure.", "The drug lowers pressure."),
        ("We hypothesized that the drug lowers pressure.", "The drug lowers pressure."),
        ("It is a myth that the drug lowers pressure.", "The drug lowers pressure."),
        ("We tested the idea that the drug lowers pressure.", "The drug lowers pressure."),
        ("The drug may lower blood pressure.", "The drug lower blood pressure."),
        ("The wall will hold, if it is repaired.", "The wall will hold."),
        ("The mayor took bribes, her rival said.", "The mayor took bribes."),
        ("In mice, the drug cured the disease.", "The drug cured the disease."),
        ("Okafor defeated Lindqvist in May.", "Lindqvist defeated Okafor in May."),
        ("Okafor opened the bridge in May.", "Okafar opened the bridge in May."),
        ("The death of the mayor shocked the town.", "The mayor shocked the town."),
        ("Few studies have shown that the drug is safe.", "The drug is safe."),
        ("It remains to be shown that the drug is safe.", "The drug is safe."),
        ("Patients were aged between 18 and 65 years.", "Patients were aged between 18."),
        ("They were assigned in a ratio of 2:1 to the drug.", "They were assigned in a ratio of 2."),
        ("Rent, food and fuel cost each family $900.", "Food and fuel cost each family $900."),
        ("We saw men, women, and children of all ages.", "We saw men, women."),
        ("The mayor took bribes, prosecutors contend.", "The mayor took bribes."),
        ("Should the tenant default, the landlord may enter.", "The landlord may enter."),
        ("All staff (excluding managers) get a bonus.", "All staff get a bonus."),
        ("The dose was .5 mg a day.", "The dose was 5 mg a day."),
        ("Income was $(5) million last year.", "Income was $5 million last year."),
        ("Smoking was a cause of death.", "Smoking was the cause of death."),
        ("A few buses ran on time.", "Few buses ran on time."),
        ("Few of the buses ran on time.", "The buses ran on time."),
        ("The plan was approved by the board.", "The plan was approved by the."),
    ],
)
def test_a_changed_figure_name_negation_or_scope_is_not(source, written):
    assert not supports(source, written)
    assert supported_share(source, written) == 0


def test_whole_sentences_that_are_copied_count_as_supported():
    source = "LEEDS (AP) — The river rose by 3 m. However, nobody was hurt. It was over by May."
    assert supported_share(source, "The river rose by 3 m.\nnobody was hurt . it was over by may .") == 1
