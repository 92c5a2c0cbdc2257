"""The manifests, put to a real kube-apiserver in a namespace with `restricted` pod security."""

import os
import ssl
import subprocess

import httpx
import pytest
import yaml

from atomunc_service.settings import Settings
from tests.real.programs import REPOSITORY, background, free_ports, run, wait_until_answering

K8S = REPOSITORY / "k8s"
TOKEN = "test-token"
# Stands in for the Prometheus operator's definition, so only the kind and metadata are checked.
SERVICE_MONITOR_DEFINITION = """
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: servicemonitors.monitoring.coreos.com}
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: {kind: ServiceMonitor, plural: servicemonitors}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
"""
NAMESPACE = """
apiVersion: v1
kind: Namespace
metadata:
  name: strict
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
"""


@pytest.fixture(scope="module")
def dry_run(tmp_path_factory):
    """Submits objects for a server-side dry run in which a warning is a failure."""
    folder = tmp_path_factory.mktemp("kubernetes")
    client_url, peer_url, api_url = (f"http://127.0.0.1:{port}" for port in free_ports(3))
    api_url = httpx.URL(api_url).copy_with(scheme="https")
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    run(
        *("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=tests"),
        *("-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate),
    )
    (folder / "tokens.csv").write_text(f"{TOKEN},tests,1,system:masters\n")
    etcd = [
        *("etcd", f"--data-dir={folder}/etcd", f"--initial-cluster=default={peer_url}"),
        *(f"--listen-client-urls={client_url}", f"--advertise-client-urls={client_url}"),
        *(f"--listen-peer-urls={peer_url}", f"--initial-advertise-peer-urls={peer_url}"),
    ]
    api_server = [
        *("kube-apiserver", f"--etcd-servers={client_url}", f"--secure-port={api_url.port}"),
        *("--bind-address=127.0.0.1", "--advertise-address=127.0.0.1"),
        *(f"--tls-cert-file={certificate}", f"--tls-private-key-file={key}"),
        *(f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}"),
        *("--service-account-issuer=tests", f"--token-auth-file={folder}/tokens.csv"),
        *("--service-cluster-ip-range=10.0.0.0/24", "--endpoint-reconciler-type=none"),
        # No controller runs to make the default service account.
        "--disable-admission-plugins=ServiceAccount",
    ]
    kubectl = [
        *("kubectl", f"--kubeconfig={os.devnull}", f"--cache-dir={folder}/cache"),
        *(f"--server={api_url}", f"--token={TOKEN}", f"--certificate-authority={certificate}"),
    ]
    client = httpx.Client(
        base_url=api_url,
        headers={"Authorization": f"Bearer {TOKEN}"},
        verify=ssl.create_default_context(cafile=certificate),
        trust_env=False,
    )

    def submit(objects):
        flags = ("--dry-run=server", "--validate=strict", "--warnings-as-errors", "-n", "strict")
        command = [*kubectl, "create", *flags, "-f", "-"]
        return subprocess.run(command, input=yaml.dump_all(objects), capture_output=True, text=True)

    log = folder / "api.log"
    with client, background(etcd, folder / "etcd.log"), background(api_server, log) as process:
        wait_until_answering(process, log, lambda: client.get("/readyz"))
        run(*kubectl, "create", "-f", "-", input=f"{NAMESPACE}---{SERVICE_MONITOR_DEFINITION}")
        monitors = "/apis/monitoring.coreos.com/v1/servicemonitors"
        wait_until_answering(process, log, lambda: client.get(monitors))
        yield submit


def build(folder):
    return {each["kind"]: each for each in yaml.safe_load_all(run("kustomize", "build", folder))}


def pod_of(objects):
    """Pod security is enforced on pods alone; a Deployment only draws a warning."""
    spec = objects["Deployment"]["spec"]["template"]["spec"]
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "atomunc"}, "spec": spec}


def assert_accepted(dry_run, objects):
    outcome = dry_run([*objects.values(), pod_of(objects)])
    assert outcome.returncode == 0, outcome.stderr
    assert outcome.stdout.count("created (server dry run)") == len(objects) + 1


@pytest.mark.parametrize(
    "folder", [K8S / "base", *sorted(K8S.glob("overlays/*"))], ids=lambda p: p.name
)
def test_the_base_and_each_overlay_are_accepted(dry_run, folder):
    assert_accepted(dry_run, build(folder))


def test_the_documented_combination_of_components_is_accepted(dry_run, tmp_path):
    page = (REPOSITORY / "docs" / "deployment.md").read_text()
    example = page.split("```yaml\n")[1].split("```")[0]
    (tmp_path / "k8s").symlink_to(K8S)
    (tmp_path / "production").mkdir()
    (tmp_path / "production" / "kustomization.yaml").write_text(example)

    objects = build(tmp_path / "production")

    (container,) = pod_of(objects)["spec"]["containers"]
    assert not container["image"].startswith("localhost/")
    assert container["envFrom"] == [{"secretRef": {"name": "atomunc-store"}}]
    assert {each["name"] for each in container["env"]} == {"ATOMUNC_API_KEYS", "ATOMUNC_STORE"}
    assert "authorization" in objects["ServiceMonitor"]["spec"]["endpoints"][0]
    for each in objects.values():
        each["metadata"]["namespace"] = "strict"
    assert_accepted(dry_run, objects)


def test_the_server_refuses_a_pod_that_could_gain_privileges(dry_run):
    pod = pod_of(build(K8S / "base"))
    pod["spec"]["containers"][0]["securityContext"]["allowPrivilegeEscalation"] = True

    assert 'violates PodSecurity "restricted' in dry_run([pod]).stderr


def test_the_objects_find_each_other():
    objects = build(K8S / "overlays" / "servicemonitor")
    pod_labels = objects["Deployment"]["spec"]["template"]["metadata"]["labels"]
    service, monitor = objects["Service"], objects["ServiceMonitor"]["spec"]

    assert service["spec"]["selector"] == pod_labels
    assert objects["PodDisruptionBudget"]["spec"]["selector"]["matchLabels"] == pod_labels
    assert monitor["selector"]["matchLabels"] == service["metadata"]["labels"]
    assert monitor["endpoints"][0]["port"] == service["spec"]["ports"][0]["name"]
    assert service["metadata"]["labels"][monitor["jobLabel"]] == "atomunc"


def test_a_pod_has_time_to_drain():
    pod = pod_of(build(K8S / "base"))["spec"]
    pause = pod["containers"][0]["lifecycle"]["preStop"]["sleep"]["seconds"]

    assert pod["terminationGracePeriodSeconds"] > pause + Settings().drain_seconds
