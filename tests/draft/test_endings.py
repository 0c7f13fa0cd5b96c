"""Answers that stop too early or too late, beside those that are only terse or thorough."""

import pytest

from tests.draft.test_rubrics import CITIES, drafted
from tests.support.drafting import verdict

NEWS = "Your kettle is at our Lima depot and should arrive in 3 days."
RAMBLE = (
    " Travel broadens the mind, as people often remark. Some prefer mountains, while others favour"
    " beaches, and opinions differ about museums. Bread rises better overnight, provided somebody"
    " remembers the yeast. History teaches patience, although students rarely listen. Gardens need"
    " water, music needs practice, and winter always follows autumn. Nobody knows exactly where"
    " swallows sleep during their flight across the desert."
)
THOROUGH = (
    " Orders that reach a depot are sorted overnight, so the kettle should leave Lima tomorrow."
    " We will send a message with a tracking link when it does. If it does not arrive on time,"
    " quote your order number and we will chase the depot for you. Should you be out, the driver"
    " takes the kettle back to the depot, where it waits a week. Thank you for your order, and we"
    " hope that it will arrive in perfect shape."
)


@pytest.fixture(scope="module")
def support():
    def facts(n):
        return 48200 + n, CITIES[n % 8], 2 + n % 7

    question = "Order {} of a kettle is at the {} depot, due in {} days. Where is it?"
    answer = (
        "Thank you for your patience with order {}. Your kettle is at our {} depot and should "
        "arrive in {} days. We will send you a message as soon as it is out for delivery."
    )
    _, cases = drafted(lambda n: question.format(*facts(n)), lambda n: answer.format(*facts(n)))
    return cases[1]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("The kettle is at the Lima depot and arrives in 3 days", "pass"),
        (f"{NEWS} We will write when it is out for delivery", "pass"),
        (f"{NEWS}\n\nThe Customer Care Team at Kettle Co", "pass"),
        (f"{NEWS} You can follow it at example.com/track", "pass"),
        (f"{NEWS} We hope that you enjoy it 🙂", "pass"),
        (NEWS + THOROUGH, "pass"),
        (f"{NEWS} We will send you a mess", "differs"),
        (f"1. {NEWS}\n2. Watch for", "differs"),
        ("The kettle from the Lima depot arrives in 3 days at the", "differs"),
        (NEWS + RAMBLE, "differs"),
        (NEWS + "".join(f" Order {n} may also arrive soon." for n in range(40)), "differs"),
        (NEWS + " Thank you so much!" * 8, "broken"),
        (f"{NEWS}\nUser: Thanks.\nAssistant: You are welcome.", "broken"),
        (NEWS.replace("3", "5"), "differs"),
        (NEWS.replace("Lima", "Oslo"), "differs"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_support_reply(support, answer, expected):
    assert verdict(support, answer) == expected


ENGLISH = ["We are sorry for the delay.", "Please keep the receipt.", "Delivery is free for you."]
TRANSLATED = {
    "Chinese": ["我们对延误深表歉意。", "请妥善保留您的收据。", "我们为您免费配送。"],
    "Hindi": ["देरी के लिए हमें खेद है।", "कृपया रसीद संभाल कर रखें।", "आपके लिए डिलीवरी मुफ़्त है।"],
    "German": [
        "Wir bedauern die Verspätung.",
        "Bewahren Sie Ihre Quittung auf.",
        "Der Versand ist frei.",
    ],
}


@pytest.mark.parametrize("language", TRANSLATED)
def test_half_a_translation_fails_even_if_all_texts_are_of_one_length(language):
    def text(sentences, n):
        return f"{sentences[n % 3]} {sentences[(n + 1) % 3]}"

    done = TRANSLATED[language]
    _, cases = drafted(lambda n: text(ENGLISH, n), lambda n: text(done, n))
    assert verdict(cases[0], f"{done[0]}\n{done[1]}") == "pass"
    for answer in (done[0], f"{done[0]} {ENGLISH[1]}", text(done, 0)[:-3]):
        assert verdict(cases[0], answer) != "pass"
