"""Search a JSON list of texts for the kinds that Presidio and the default profile share."""

import json
import sys
import time
from importlib.metadata import version
from pathlib import Path

import tldextract  # type: ignore[import-not-found]
from presidio_analyzer import predefined_recognizers  # type: ignore[import-not-found]

KINDS = ("Email", "Phone", "CreditCard", "Iban", "UsSsn", "Ip")


def main() -> None:
    # Otherwise checking an address downloads the public suffix list.
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    recognisers = [getattr(predefined_recognizers, f"{kind}Recognizer")() for kind in KINDS]

    def kinds_in(text: str) -> list[str]:
        hits = (hit for r in recognisers for hit in r.analyze(text, r.supported_entities, None))
        return [hit.entity_type for hit in hits]

    texts = json.loads(Path(sys.argv[1]).read_bytes())
    kinds_in(texts[0])  # compiles the patterns
    started = time.process_time()
    addresses = sum(kinds_in(text).count("EMAIL_ADDRESS") for text in texts)
    cpu = time.process_time() - started
    print(json.dumps({"version": version("presidio-analyzer"), "addresses": addresses, "cpu": cpu}))


if __name__ == "__main__":
    main()
