"""The files in deploy/, as the platforms that run them would read them."""

import yaml

from tests.support.project import REPOSITORY

DEPLOY = REPOSITORY / "deploy"


def read_yaml(name):
    return yaml.safe_load((DEPLOY / name).read_bytes())


def resources(*kinds):
    """The fleet's Kubernetes objects of these kinds, by name."""
    return {
        document["metadata"]["name"]: document
        for name in read_yaml("kubernetes/kustomization.yaml")["resources"]
        for document in yaml.safe_load_all((DEPLOY / "kubernetes" / name).read_bytes())
        if document["kind"] in kinds
    }


def pods():
    return [each["spec"]["template"] for each in resources("Deployment", "StatefulSet").values()]


def containers():
    return {
        container["name"]: container for pod in pods() for container in pod["spec"]["containers"]
    }


def secret(key):
    return f"{key}-{'0' * 32}"


def environment(container):
    """A container's variables, with made-up secrets, in a pod whose address is loopback."""

    def value(entry):
        if "value" in entry:
            return entry["value"]
        reference = entry["valueFrom"].get("secretKeyRef")
        return secret(reference["key"]) if reference else "127.0.0.1"

    return {entry["name"]: value(entry) for entry in container["env"]}
