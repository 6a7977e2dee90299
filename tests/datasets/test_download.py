"""The real OpenML client, against a server on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness.cli import main
from harness.datasets.loading import load_datasets
from harness.datasets.user_table.remote import fetch_openml_file
from harness.errors import HarnessError
from harness.tabular.options import TableOptions
from harness.tabular.readers.files import read_file
from tests.datasets.samples import LABELS, TEST_ROWS, make_sample_overrides
from tests.support import load_quick_config

# As on OpenML: the target is renamed and last, and one real feature is flagged as ignored.
ARFF = "\n".join(
    [
        "@relation amazon",
        *(f"@attribute {name} {{0,1,2}}" for name in "abcdefghi"),
        "@attribute target {0,1}",
        "@data",
        *(",".join([str(index % 3)] * 9) + f",{label}" for index, label in enumerate(LABELS)),
    ]
).encode()
DESCRIPTION = """<oml:data_set_description xmlns:oml="http://openml.org/openml">
<oml:id>4135</oml:id><oml:name>amazon</oml:name><oml:version>1</oml:version>
<oml:format>ARFF</oml:format><oml:url>{url}/table.arff</oml:url>
<oml:default_target_attribute>target</oml:default_target_attribute>
<oml:ignore_attribute>a</oml:ignore_attribute><oml:md5_checksum>{md5}</oml:md5_checksum>
</oml:data_set_description>"""


class OpenMLRequestHandler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200)
        self.end_headers()

    def do_GET(self):
        self.server.requested_paths.append(self.path)
        self.server.response_enabled.wait()
        body = self.server.responses.get(self.path)
        self.send_response(200 if body else 404)
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), OpenMLRequestHandler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        description = DESCRIPTION.format(url=server.url, md5=hashlib.md5(ARFF).hexdigest())
        server.responses = {
            "/api/v1/xml/data/4135": description.encode(),
            "/table.arff": ARFF,
            "/prepare_amazon/stratified_test_idx.txt": "\n".join(map(str, TEST_ROWS)).encode(),
        }
        server.requested_paths, server.response_enabled = [], threading.Event()
        server.response_enabled.set()
        server.handle_error = lambda *_: None  # a killed client closes its connection
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.response_enabled.set()
        server.shutdown()


def download_amazon(tmp_path, server, *overrides):
    url_overrides = [f"download.openml_server='{server.url}/api/v1/xml'"]
    url_overrides += [f"download.splits_url='{server.url}'"]
    config = load_quick_config(
        tmp_path, "offline=false", "datasets=[amazon]", *url_overrides, *overrides
    )
    return load_datasets(config).datasets[0]


def test_dataset_and_split_are_downloaded_once(tmp_path, server):
    amazon = download_amazon(tmp_path, server, *make_sample_overrides("amazon"))
    assert amazon.source == "OpenML dataset 4135"
    assert amazon.categorical_columns == list("abcdefghi")
    assert amazon.target.tolist() == LABELS.tolist()
    assert amazon.splits[0].test.tolist() == TEST_ROWS.tolist()
    server.requested_paths.clear()
    assert download_amazon(tmp_path, server, *make_sample_overrides("amazon")).info == amazon.info
    assert server.requested_paths == []


def test_unexpected_table_is_rejected_and_not_cached(tmp_path, server):
    with pytest.raises(
        HarnessError, match="not the expected table: it has 40 rows, expected 32,769"
    ):
        download_amazon(tmp_path, server)
    assert not list(tmp_path.rglob("*.parquet"))


def test_unresponsive_server_times_out(tmp_path, server):
    server.response_enabled.clear()
    with pytest.raises(HarnessError, match=r"timed out after 0\.5 s"):
        download_amazon(tmp_path, server, "download.deadline_seconds=0.5")


def test_default_run_probes_unreachable_server_once_and_loads_adult(tmp_path, server, monkeypatch):
    monkeypatch.setattr(
        OpenMLRequestHandler, "do_HEAD", lambda self: server.requested_paths.append(self.path)
    )
    url_override = f"download.openml_server='{server.url}/disconnects'"
    loaded = load_datasets(
        load_quick_config(tmp_path, "profile=standard", "offline=false", url_override)
    )
    assert [dataset.name for dataset in loaded.datasets] == ["adult"]
    assert "OpenML cannot be reached" in loaded.unavailable["kick"]
    assert server.requested_paths == ["/disconnects"]


def test_offline_sends_no_request(tmp_path, server):
    with pytest.raises(HarnessError, match="offline=true disables downloads"):
        download_amazon(tmp_path, server, "offline=true")
    assert server.requested_paths == []


def test_compare_downloads_table_once(tmp_path, server, capsys):
    command = ["compare", "openml:4135", "--target", "target", "--dry-run", f"out_dir={tmp_path}"]
    command.append(f"download.openml_server='{server.url}/api/v1/xml'")
    assert main([*command, "offline=true"]) == 2
    assert "Cannot download openml:4135" in capsys.readouterr().err
    assert main(command) == 0
    first_output = capsys.readouterr().out
    assert f"from {len(LABELS)} rows and 8 columns" in first_output and "category" in first_output
    assert "flags as a row id or as ignored: a." in first_output
    server.requested_paths.clear()
    assert main(command) == 0
    assert (capsys.readouterr().out, server.requested_paths) == (first_output, [])
    assert main([*command, "--category", "a"]) == 0
    assert "rows and 9 columns" in capsys.readouterr().out


def test_sparse_dataset_with_row_id_replaces_corrupt_cache_file(tmp_path, server):
    rows = [f"{{0 {index % 7},2 1.5{',3 yes' * label}}}" for index, label in enumerate(LABELS)]
    header = "@relation t\n@attribute id real\n@attribute a real\n@attribute b real\n"
    content = f"{header}@attribute target {{no,yes}}\n@data\n{'\n'.join(rows)}".encode()
    description = DESCRIPTION.format(url=server.url, md5=hashlib.md5(content).hexdigest())
    description = description.replace(
        "ARFF</oml:format>",
        "Sparse_ARFF</oml:format><oml:row_id_attribute>id</oml:row_id_attribute>",
    )
    server.responses |= {"/api/v1/xml/data/4135": description.encode(), "/table.arff": content}
    (tmp_path / "openml-4135.parquet").write_bytes(b"truncated")
    url_override = f"download.openml_server='{server.url}/api/v1/xml'"
    config = load_quick_config(tmp_path, "offline=false", f"cache_dir={tmp_path}", url_override)
    frame = read_file(fetch_openml_file("openml:4135", config), TableOptions("target"), [])
    assert frame.to_dict("list") == {
        "b": [1.5] * len(LABELS),
        "target": ["yes" if label else "no" for label in LABELS],
    }
