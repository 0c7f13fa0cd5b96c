"""Values that only their surroundings give away: headings, other languages and neighbours."""

import json
import random

import pytest

from swapgate_core.redaction import PSEUDONYM
from tests.support.redaction import PROFILES, expected, kinds, raw, redactor

DEFAULT = [
    "city,phone\nUlm,«PHONE 4155550123»\nEly,«PHONE 4155550124»\nAyr,\nRio,«PHONE 555 0125»",
    "id;Mobile No;total\r\n1;«PHONE 612345678»;1234567\r\n2;«PHONE 612345679»;7654321\r\n",
    "id\temail\tpassword\n1\t«EMAIL a@example.com»\t«SECRET hunter2x»",
    '"id","home_phone"\n"1","«PHONE 5550123»"\n"2","«PHONE 5550124»"',
    "| Id | SSN |\n|---|---|\n| 1 | «SSN 536221234» |\n| 2 | «SSN 536221235» |",
    "phone,price\nPixel 9,799\nGalaxy S24,899",
    "user,password\n\nThat is the whole header.",
    "Mobil «PHONE 0171 2345678»",
    "Mi número es «PHONE 612 345 678», mi número de pedido es 612345678",
    "WhatsApp «PHONE 07700900123» or wa.me/«PHONE 447911123456»",
    "Bel me op «PHONE 06-12345678»",
    "contraseña: «SECRET secreto123» 密码：«SECRET abc12345»",
    'api key: "«SECRET two words»", password:«SECRET 中文密码1»',
    "mot de passe : «SECRET secret123»",
    "Your verification code is «SECRET 482913»",
    "mysql -h «IP 81.2.69.142» -u root -p«SECRET S3cr3tPw» shop",
    "mysql -u root -p shop",
    "sshpass -p «SECRET hunter2x» ssh; CREATE USER a IDENTIFIED BY '«SECRET hunter»';",
    '<input type="password" value="«SECRET hunter2x»"> <input name="q" value="kettle">',
    "Rufen Sie mich unter «PHONE 0171 2345678» an. 联系方式：«PHONE 13812345678»",
    "x = connect(user,password\nbar,baz)",
    "has_password,id\nActive,3",
    'Seattle, WA 98101-1234. Exxon Mobil 12345678. callback 1234567890. resenha: "boa"',
    "my cell's «PHONE 415 555 0123» «CARD 4111 1111 1111 1111»",
    "«PHONE +33612345678»«IBAN DE89 3704 0044 0532 0130 00»",
]
STRICT = [
    'name,dob,address\n«NAME Ana Li»,«BIRTH_DATE 1990-01-02»,"«ADDRESS 12 MG Road, Pune»"',
    "name,price\nBlue Kettle,20",
    "product_name,email\nBlue Kettle,none",
    "Me llamo «NAME José García». Ich heiße «NAME Jan Müller».",
    "Dear «NAME Anita Desai»,\nit has shipped.\nRegards,\n«NAME Ravi Rao»",
    "Dear Customer Service,\nit broke.\nThanks,\nAcme Support",
    "UTR 234123412346",
]


@pytest.mark.parametrize(
    ("profile", "sample"),
    [("default", sample) for sample in DEFAULT] + [("dpdp-strict", sample) for sample in STRICT],
)
def test_one_pass_hides_it_all_as_text_and_inside_json(profile, sample):
    clean = redactor(profile).text(raw(sample))
    assert kinds(clean) == expected(sample)
    assert redactor(profile).text(clean) == clean
    assert json.loads(redactor(profile).text(json.dumps([raw(sample), "x"]))) == [clean, "x"]


@pytest.mark.parametrize("profile", PROFILES)
def test_samples_run_together_are_done_in_one_pass(profile):
    rng, samples = random.Random(0), [raw(sample) for sample in DEFAULT + STRICT]
    for _ in range(500):
        clean = redactor(profile).text(rng.choice(["", *" ,.:/-"]).join(rng.sample(samples, 3)))
        assert redactor(profile).text(clean) == clean


@pytest.mark.parametrize(
    "text",
    [
        "Mail ana@example.com or give city,phone\nAna,4155550123",
        "id,phone\nask ana@example.com now,1\n2,4155550123",
        "203.0.113.7 and 4.2.2.1",
        "sk-ZxAa93KdTt5Vb2Nn:536-22-1234",
    ],
)
def test_a_value_that_shows_once_another_is_hidden_goes_in_the_same_pass(text):
    clean = redactor().text(text)
    assert len(PSEUDONYM.findall(clean)) == 2
    assert redactor().text(clean) == clean
