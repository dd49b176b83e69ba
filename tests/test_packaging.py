import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from dbp.paths import ASSETS
from tests.conftest import REFERENCE, ROOT


def test_the_wheel_works_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    code = f"""
import dbp, dbp.paths
from streamlit.testing.v1 import AppTest
assert (dbp.paths.ROOT / ".streamlit" / "config.toml").exists()
assert AppTest.from_string("from dbp import app; app.main()", default_timeout=120).run().title
print(dbp.paths.ROOT, len(dbp.predict({str(REFERENCE)!r}, model="paper").table()))
"""
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    result = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert result.stdout == f"{tmp_path / 'site' / 'dbp'} 6\n", result.stderr


def test_assets_stay_under_80_mb():
    assert sum(path.stat().st_size for path in ASSETS.rglob("*")) < 80e6


def test_the_python_examples_in_the_manual_run(tmp_path, monkeypatch, two_classes, language_model):
    monkeypatch.chdir(tmp_path)
    shutil.copy(REFERENCE, "proteins.fasta")
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "reference.md").read_text("utf-8"), re.DOTALL)
    names = {}
    for example in examples:
        exec(example, names)
    assert names["study"].metrics.auc > 0.9
    assert names["classifier"].weights_.sum() == pytest.approx(1)
