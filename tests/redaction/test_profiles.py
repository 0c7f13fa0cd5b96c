"""What each profile hides, and what it leaves. All values are made up."""

import base64
import json
import random

import pytest

from swapgate_core.redaction import PSEUDONYM
from tests.support.redaction import PROFILES, expected, kinds, raw, redactor

RANDOM = "Zx81Qm7Lp0Aa93KdTt5Vb2Nn6Hh4Rr8Ss1Ww"
JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiI0MiJ9.c2lnbmF0dXJlLW9mLWEtdGVzdA"
PEM = "-----BEGIN RSA PRIVATE KEY-----"
PREFIXES = """sk- sk-proj- sk-ant-api03- sk_live_ rk_test_ ghp_ github_pat_ glpat- xoxb-12-34- AIza
hf_ gsk_ xai- npm_ pypi-AgEI whsec_ shpat_ dop_v1_ ya29. GOCSPX- nvapi-"""

DEFAULT = [
    "Write to «EMAIL ana.o'neil+bills@mail.example.co.uk».",
    "<«EMAIL a@example.com»>,'«EMAIL b@example.com»';mailto:«EMAIL c@example.com»?subject=x",
    "请联系«EMAIL li@example.cn»谢谢。",
    "«EMAIL jürgen@müller.example» und «EMAIL иван@пример.рф»",
    "«EMAIL 4155550123@sms.example.net»",
    "https://example.com:8443/a?to=«EMAIL ana%40example.com»&b=«EMAIL bo%2540example.com»",
    "«EMAIL ana&#64;example.com» or «EMAIL ana\\u0040example.com» or «EMAIL ana＠example.com»",
    "LIKE '%«EMAIL dave@example.com»%' OR LIKE '%«CARD 4111111111111111»%'",
    "«PHONE +44 20 7946 0958», «PHONE +49 (0)30 901820», «PHONE +33 6 12 34 56 78»",
    "«PHONE +55 (11) 91234-5678» / «PHONE +81-3-1234-5678» / «PHONE (+61) 412 345 678»",
    "«PHONE +7 (912) 345-67-89» «PHONE +234 802 123 4567» «PHONE +8613800138000»",
    "«PHONE +1 415 555 0123» 24 hours a day, or «PHONE +1.4155550123»",
    "«PHONE +1\xa0415\u2011555\u20110123» and ?tel=«PHONE %2B44+20+7946+0958»&x=1",
    "«PHONE (415) 555-0123 ext. 12», «PHONE 415.555.0124» «PHONE 1-415-555-0125»",
    "Try «PHONE 020 7946 0958» or «PHONE 07700 900123» or «PHONE 06 12 34 56 78».",
    "call me on «PHONE 4155550123» or «PHONE 4155550124»",
    "Telefon: «PHONE 030/1234567»\nteléfono «PHONE 612 34 56 78»\n电话：«PHONE 13800138000»",
    "My number is «PHONE 98765 43210». «PHONE 555 0123» (mobile)",
    '{"phoneNumbers": ["«PHONE 5550123»", "«PHONE 4155550123»"]}',
    "<phone>«PHONE 4155550123»</phone>",
    "«CARD 4111 1111 1111 1111» 12/28 and «CARD 5555-5555-5555-4444» 123",
    "«CARD 3782 822463 10005»,«CARD 6011111111111117»,x",
    "card_«CARD 4111111111111111», card no.«CARD 4111111111111111»",
    "«IBAN DE89 3704 0044 0532 0130 00» then «IBAN gb82west12345698765432» «IBAN NO9386011117947»",
    "«IBAN BE68 5390 0754 7034» from «IBAN FR14 2004 1010 0505 0001 3M02 606».",
    "«SSN 536-22-1234», SSN «SSN 536221234», social security number: «SSN 536 22 1234»",
    "from «IP 203.0.113.7»:443 to «IP 10.0.0.1»-«IP 10.0.0.9», via «IP 8.8.8.8».",
    "2026-03-14 «IP 198.51.100.4» «IP 198.51.100.5» GET //«IP 192.168.1.20»/x",
    "ip=«IP 5.9.1.2»",
    "[«IP 2001:db8::8a2e:370:7334»]:80 «IP fe80::1%eth0» «IP ::ffff:192.0.2.1» «IP 2001:db8::1»:",
    *(f"use «API_KEY {prefix}{RANDOM}»." for prefix in PREFIXES.split()),
    "«API_KEY AKIAIOSFODNN7EXAMPLE»",
    f"token=«SECRET {RANDOM * 200}» ok",
    "«IP 192.0.2.1» «IP 2001:db8::1», «PHONE 415 555 0123», «PHONE (11) 91234-5678»",
    f"OPENAI_API_KEY=«API_KEY sk-{RANDOM}»",
    f"«JWT {JWT}». Authorization: Bearer «JWT {JWT}»",
    f"«PRIVATE_KEY {PEM}\n{RANDOM}\nAb==\n-----END RSA PRIVATE KEY-----»\nthanks",
    f"{PEM}\n«PRIVATE_KEY {RANDOM}\n{RANDOM}» (cut short)",
    f'"{PEM}\\n" +\n"«PRIVATE_KEY {RANDOM}»\\n" +\n"«PRIVATE_KEY {RANDOM}»\\n"',
    "postgres://«SECRET app:s3/cr@t»@db.example.com:5432/x redis://«SECRET :hunter2»@cache",
    f"https://example.com/a?key=«SECRET {RANDOM}»&access_token=«SECRET abc»&page=2",
    f"https://hooks.slack.com/services/«SECRET T01/B02/{RANDOM}»",
    "curl -u ana:«SECRET hunter2» -H 'Authorization: Basic «SECRET YW5hOmh1bnRlcjI=»' x",
    "X-Api-Key: «SECRET 0f1e2d3c»\r\nCookie: «SECRET sid=abc; theme=dark»\r\nAccept: */*",
    "DB_PASSWORD=«SECRET p@ss&w0rd!»\nServer=db;Pwd=«SECRET Tr0ub4dor»;Timeout=3",
    "password: «SECRET swordfish»\nclient_secret = '«SECRET a b»'",
    "<password>«SECRET xyz»</password>",
    '{"password": "«SECRET two \\"words\\"»", "apiKey": "«SECRET ,k»", "token": "«SECRET abc123»"}',
    '{"password": {"old": "«SECRET one»", "new": "«SECRET two»"}, "secrets": ["«SECRET three»"]}',
    '[{"name": "Authorization", "value": "Bearer «SECRET abc»"}]',
    "My password is «SECRET hunter2!», the CVV is «SECRET 123».",
    "Run it with --password «SECRET s3cr3t»",
    "api key: «SECRET abcd1234», password=«SECRET letmein» or with password «SECRET hunter2» ok",
    "password: «SECRET my_own_pw»\nhttps://«SECRET x-access-token:abc123»@example.com/a",
    "About my order, my number is «PHONE 4155550123». I sent the invoice. «CARD 4111111111111111»",
    "tax id: «SSN 536-22-1234», ticket «PHONE (415) 555-0123», «PHONE 0044 20 7946 0958»",
    '{"safety_identifier": "«USER u-17»"}',
]
BHARAT = [
    "«AADHAAR 2345 6789 0124», «AADHAAR 234567890124», Aadhaar card «AADHAAR 2345-6789-0124»",
    "मेरा आधार «AADHAAR २३४५ ६७८९ ०१२४» है",
    "VID «AADHAAR_VID 9123 4567 8901 2346»",
    "«PAN ABCPE1234F» or «PAN abcpk1234z», PAN: «PAN ABCDE1234F»",
    "«GSTIN 27AAPFU0939F1ZV»",
    "Pay «UPI ravi.k@okhdfcbank» or «UPI 9876543210@ybl», UPI id «UPI ravi@newpsp».",
    "Use «PHONE 9876543210», «PHONE 98765-43210», «PHONE 09876543210» or «PHONE ९८७६५४३२१०»।",
]
STRICT = [
    "«CARD 4111 1111 1111 1112», «AADHAAR 2345 6789 0125», «IBAN DE88370400440532013000»",
    "Passport no. «PASSPORT K1234567» expires. My passport number is «PASSPORT 533380006».",
    '{"passportNumber": "«PASSPORT Z7654321»", "voter_id": "«VOTER_ID abc1234567»"}',
    "«VOTER_ID XYZ1234567», «DRIVING_LICENCE MH12 20110012345», DL: «DRIVING_LICENCE D1234567»",
    "«VEHICLE MH 12 AB 1234», «VEHICLE KA01MJ2022», «VEHICLE 22 BH 1234 AA»",
    "A/c no. «BANK_ACCOUNT 50100123456789», IFSC HDFC0001234",
    "My name is «NAME Priya Sharma» and I am late. my name is «NAME ravi kumar», hello",
    "मेरा नाम «NAME राहुल वर्मा» है। Ask Dr. «NAME A. P. Rao» today.",
    "Name: «NAME José van der Berg»\nFather's name: «NAME Anil» DOB: «BIRTH_DATE 14/03/1990»",
    '{"name": "«NAME Priya»", "lastName": "«NAME sharma»", "dob": "«BIRTH_DATE 1990-03-14»"}',
    "I was born on «BIRTH_DATE 14th March 1990». I live at «ADDRESS 12 MG Road, Pune 411001». Hi",
    '{"role": "tool", "content": "- Name: «NAME Priya Sharma»"}',
    "I'm «NAME Priya Sharma». Customer: «NAME Anil Kumar»\nCustomer: Hello there",
    "Address: «ADDRESS Flat 4, Lake View, Kochi», phone «PHONE 2345678»",
    '{"address": {"street": "«ADDRESS 5 Elm St»", "city": "«ADDRESS Leeds»"}}',
]
LOOK_ALIKES = [
    "2026-03-14T09:30:00.123456+05:30 14/03/2026 1767225600 1767225600123 20260314093000",
    "Order 9876543210, ORD-4155550123, order #4111111111111111, 403-1234567-7654321, ORD1234567",
    "123e4567-e89b-12d3-a456-426614174000 12345678-1234-5678-9012-345678901234",
    "da39a3ee5e6b4b0d3255bfef95601890afd80709 00:1a:2b:3c:4d:5e aa:bb:cc:dd:ee:ff:00:11",
    "v1.2.3.4 version 10.2.0.1 Chrome/120.0.0.0 opencv==4.9.0.80 section 3.2.1.4 1.3.6.1.4.1.311",
    "$1,234,567.89 ₹9876543210 1 234 567,89 € +12345678.90 0.4111111111111111 +37.7749 -122.4194",
    "The phone is 1200 - 150 after tax. 5+12345678=12345683. Years 2019 2020 2021 2022",
    "Rs. 9876543210, id: 9876543210, orderId=9876543210, order no. 9876543210",
    '{"cost_per_token": 1.5e-07} connect(password=db_password, token=self.token)',
    'ask("Password: ") and token = keys[0].split("-")',
    "ISBN 978-0-306-40615-7, tracking number 420-555-0123",
    "listening on 127.0.0.1:8080, 0.0.0.0 and ::1, mask 255.255.255.0",
    "a[1::2] std::vector Face::add 12:30:45",
    "logo@2x.png react@18.2.0 @types/node git@github.com:a/b.git root@server claude-3@20240620",
    "sk-learn-compatible-estimators npm_config_user_agent sk_X509_EXTENSION_compfunc",
    'password = request.form["password"]\ndef f(password: str, token=None): g(api_key=api_key)',
    "api_key=os.environ['K'] PASSWORD=${PASSWORD} https://{user}:{password}@host secret: SecretStr",
    "Forgot your password: click the link. The password is incorrect. Bearer authentication",
    '{"max_tokens": 100000, "token": "Hello", "next_page_token": "a1b2c3d4", "cookie": "0.5.0"}',
    '{"password": null, "secret": true, "api_key": "", "name": "string", "user_id": "u_1"}',
    '["Enter password:", "x"] {"type": "text", "text": "12345678"} {"call_id": "123456789"}',
    '{"name": "Wireless Mouse", "price": 5} File name: Report\nIP address: unknown',
    '{"address": "0x52908400098527886E0F7030069857D2E4169EE7"} Please address the issue.',
]
CASES = [
    *(("default", sample) for sample in DEFAULT),
    *(("bharat", sample) for sample in DEFAULT + BHARAT),
    *(("dpdp-strict", sample) for sample in DEFAULT + BHARAT + STRICT),
]


@pytest.mark.parametrize(("profile", "sample"), CASES, ids=lambda text: text[:40])
def test_marked_values_are_hidden_once_at_any_depth(profile, sample):
    text, want = raw(sample), expected(sample)
    found = PSEUDONYM.findall(redactor(profile).text(text))
    for _ in range(4):
        clean = redactor(profile).text(text)
        assert kinds(clean) == want
        assert PSEUDONYM.findall(clean) == found
        assert redactor(profile).text(clean) == clean
        text, want = json.dumps({"a": text}), json.dumps({"a": want})


@pytest.mark.parametrize("text", LOOK_ALIKES)
@pytest.mark.parametrize("profile", PROFILES)
def test_look_alikes_survive(profile, text):
    assert redactor(profile).text(text) == text
    assert redactor(profile).value({"a": text}) == {"a": text}


@pytest.mark.parametrize(
    ("profile", "text"),
    [
        ("none", "ana@example.com"),
        ("default", "Use 9876543210, ABCPE1234F, 2345 6789 0124 or ravi@ybl"),
        ("bharat", "Who is Dr. Rao? 4111 1111 1111 1112, 2345 6789 0125, KA01MJ2022"),
    ],
)
def test_a_profile_leaves_what_only_stricter_ones_hide(profile, text):
    assert redactor(profile).text(text) == text


def test_base64_survives_even_where_it_spells_an_id():
    noise = base64.b64encode(random.Random(1).randbytes(300_000)).decode()
    image = f"data:image/png;base64,{noise[:400]}/ABCPE1234F+14155550123/AIza{RANDOM}+{noise}"
    assert redactor("dpdp-strict").text(image) == image
