"""The diabetes download, against a server on this machine."""

import hashlib
import io
import os
import socket
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import fairnotes as fn
from fairnotes.data import _diabetes, _download

REAL = os.environ.get("FAIRNOTES_DATA")
CSV = b"""\
encounter_id,patient_nbr,age,admission_type_id,discharge_disposition_id,admission_source_id,\
payer_code,diag_1,diag_2,diag_3,A1Cresult,readmitted
9,1,[70-80),1,1,7,MC,428,?,?,None,NO
2,1,[60-70),1,1,7,MC,250.83,V27,?,None,<30
3,2,[70-80),2,1,7,?,8,E888,999,>7,NO
4,3,[90-100),1,3,1,MC,459.9,460,38,None,>30
"""


def archive(content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as zipped:
        zipped.writestr("some/depth/diabetic_data.csv", content)
    return buffer.getvalue()


@pytest.fixture
def server(tmp_path, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.requests += 1
            self.send_response(200)
            self.send_header("Content-Length", str(len(self.server.body)))
            self.end_headers()
            self.wfile.write(self.server.body[: next(self.server.cuts, None)])

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.body, running.cuts, running.requests = archive(CSV), iter([]), 0
        threading.Thread(target=running.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{running.server_port}/data.zip"
        source = replace(_diabetes.SOURCE, url=url, sha256=hashlib.sha256(CSV).hexdigest())
        monkeypatch.setattr(_diabetes, "SOURCE", source)
        monkeypatch.setenv("FAIRNOTES_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("FAIRNOTES_DATA", raising=False)
        yield running
        running.shutdown()


def test_it_downloads_once_and_mends_a_damaged_cache(server, tmp_path):
    data = fn.load_dataset("diabetes")
    assert data.y.tolist() == [1, 0, 1]
    assert data.X["age"].tolist() == ["under 70", "70 and over", "70 and over"]
    assert data.X["A1Cresult"].tolist() == ["None", ">7", "None"]
    assert data.X["payer_code"].isna().tolist() == [False, True, False]
    assert data.X["diag_1"].tolist() == ["240-279", "001-139", "390-459"]
    assert data.X["diag_2"].tolist() == ["V", "E", "460-519"]
    fn.load_dataset("diabetes")
    assert server.requests == 1
    (tmp_path / "cache/diabetic_data.csv").write_bytes(CSV[:-5])
    assert len(fn.load_dataset("diabetes").X) == 3
    assert server.requests == 2


def test_an_unpacked_file_in_the_cache_needs_no_download(server, tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache/diabetic_data.csv").write_bytes(CSV)
    assert len(fn.load_dataset("diabetes").X) == 3
    assert server.requests == 0


def test_a_broken_transfer_is_tried_again(server, tmp_path):
    server.cuts = iter([100])
    with pytest.warns(UserWarning, match="Retry"):
        assert len(fn.load_dataset("diabetes").X) == 3
    assert [path.name for path in (tmp_path / "cache").iterdir()] == ["diabetic_data.csv"]


@pytest.mark.filterwarnings("ignore:Retry downloading")
@pytest.mark.parametrize(
    "fault", ["incomplete", "lacks", "checksum", "timed out", "could not be downloaded"]
)
def test_a_failure_says_why_and_leaves_nothing(fault, server, tmp_path, monkeypatch):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))  # ours, and not listening
        if fault == "incomplete":
            server.cuts = iter([100, 100])
        elif fault == "lacks":
            server.body = b"<html>Sign in to use this network</html>"
        elif fault == "checksum":
            server.body = archive(CSV + b"\n")
        else:
            if fault == "timed out":
                silent.listen()
                monkeypatch.setattr(_download, "_PATIENCE", 0.2)
            url = f"http://127.0.0.1:{silent.getsockname()[1]}/"
            monkeypatch.setattr(_diabetes, "SOURCE", replace(_diabetes.SOURCE, url=url))
        with pytest.raises(OSError, match=f"{fault}.*FAIRNOTES_DATA"):
            fn.load_dataset("diabetes")
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []
    assert socket.getdefaulttimeout() is None


@pytest.mark.parametrize("name", ["diabetic_data.csv", "any.zip"])
def test_a_local_folder_comes_first_and_is_checked(name, server, tmp_path, monkeypatch):
    pack = archive if name.endswith("zip") else bytes
    monkeypatch.setenv("FAIRNOTES_DATA", str(tmp_path))
    (tmp_path / name).write_bytes(pack(CSV))
    assert len(fn.load_dataset("diabetes").X) == 3
    (tmp_path / name).write_bytes(pack(CSV + b"\n"))
    with pytest.raises(ValueError, match="not the publisher's"):
        fn.load_dataset("diabetes")
    assert server.requests == 0


@pytest.mark.skipif(not REAL, reason="set FAIRNOTES_DATA to a folder with the publisher's file")
def test_the_real_file():
    data = fn.load_dataset("diabetes")
    found = {group: (len(y), round(y.mean(), 3)) for group, y in data.y.groupby(data.X["age"])}
    assert found == {"under 70": (39819, 0.373), "70 and over": (31699, 0.431)}
