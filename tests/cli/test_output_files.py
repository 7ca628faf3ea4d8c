"""What a command's output may replace, and who can use the file afterwards."""

import os
import shutil
import struct
import tempfile
from pathlib import Path

import pytest

PAIRS = ["101010,111000", "1100,1010"]
COMPARE = ["compare", *PAIRS, "--method", "hebbian", "--attack", "clean", "--seeds", 1]
EDITS = [
    ["add", "m", "110011", "0110", "-o", "m"],
    ["remove", "m", "--index", 0, "-o", "m"],
    ["train", *PAIRS, "-o", "m"],
    ["certify", "m", "--save"],
]
TEAM, OWNER, EDITOR = 61000, 61001, 61002
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can stand in for two users")


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ([*COMPARE, "--csv"], "model.safetensors"),
        ([*COMPARE, "--report"], "model.safetensors"),
        (["reproduce", "shen-cruz", "--quick", "--csv"], "model.safetensors"),
        (["reproduce", "shen-cruz", "--quick", "--report"], "model.safetensors"),
        (["recall", "m", "--a", "101010", "-o"], "model.npy"),
        (["recall", "m", "--a", "101010", "-o"], "model.txt"),
        (["certify", "m", "-o"], "model.npy"),
        (["demo", "-o"], "model.svg"),
    ],
)
def test_only_a_model_replaces_a_model(robam, words, name):
    robam("train", *PAIRS, "-o", "m")
    whole, link = Path("m").read_bytes(), f"link-{name}"
    os.symlink(name, link)
    for path, contents in (name, whole), (link, whole), (name, whole[:-9]):
        Path(name).write_bytes(contents)
        assert f"{path} is a robam model" in robam.error(*words, path)
        assert Path(name).read_bytes() == contents


def test_a_model_within_a_folder_of_results_is_not_replaced(robam):
    robam("train", *PAIRS, "--method", "hebbian", "-o", "m")
    for number, (words, pattern) in enumerate(
        [
            (["evaluate", "m", "--attack", "clean", "--save-cues"], "*.npy"),
            (["export", "m", "-o"], "*.npy"),
            (["recall", "m", "--a", "101010", "-o"], "*.png"),
            ([*COMPARE, "--attack", "flip:count=1,2", "--figures"], "*.svg"),
        ]
    ):
        robam(*words, number)
        path = shutil.copy("m", next(Path(str(number)).glob(pattern)))
        assert path.name in robam(*words, number, status=2).stderr
        assert path.read_bytes() == Path("m").read_bytes()


@pytest.mark.parametrize(
    "words",
    [
        [*COMPARE, "--figures"],
        ["evaluate", "m", "--save-cues"],
        ["export", "m", "-o"],
        ["recall", "m", "--a", "101010", "-o"],
    ],
)
def test_a_folder_that_cannot_be_made_is_refused_alike(robam, words):
    robam("train", *PAIRS, "--method", "hebbian", "-o", "m")
    os.symlink("absent", "dangling")
    for folder in "m/results", "dangling":
        assert "is not a writable folder" in robam.error(*words, folder)


def access_to(path):
    status = os.stat(path)
    return status.st_uid, status.st_gid, status.st_mode & 0o777


@pytest.fixture
def as_user(robam, monkeypatch):
    """Runs a copy of the command in a folder that every user can reach, with a model of OWNER's."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        monkeypatch.chdir(folder)
        command = type(robam)(shutil.copy(robam.path, folder))
        robam("train", *PAIRS, "-o", "m")
        os.chown("m", OWNER, TEAM)
        os.chmod("m", 0o660)
        yield lambda user, groups, *words: command(
            *words, user=user, group=user, extra_groups=groups, umask=0o077
        )


@as_root
@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_by_another_user_leaves_the_model_to_its_group(as_user, edit):
    as_user(0, [], *edit)
    assert access_to("m") == (OWNER, TEAM, 0o660)
    as_user(OWNER, [TEAM], "train", *PAIRS, "-o", "m")
    as_user(EDITOR, [TEAM], *edit)
    assert access_to("m") == (EDITOR, TEAM, 0o660)
    as_user(OWNER, [TEAM], "certify", "m", "--save")
    assert access_to("m") == (OWNER, TEAM, 0o660)


@as_root
def test_a_group_that_cannot_be_kept_does_not_pass_its_rights_on(as_user):
    as_user(OWNER, [], *EDITS[0])
    assert access_to("m") == (OWNER, OWNER, 0o600)


def test_an_access_list_is_kept_and_none_is_gained(robam):
    # As `setfacl -m u:61002:rw` writes it: a version, then each entry's tag, rights and user.
    entries = [(1, 6, -1), (2, 6, EDITOR), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
    access = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    robam("train", *PAIRS, "-o", "m"), robam("train", *PAIRS, "-o", "private")
    try:
        os.setxattr("m", "system.posix_acl_access", access)
    except OSError:
        pytest.skip("this file system has no access lists")
    robam(*EDITS[0])
    assert os.getxattr("m", "system.posix_acl_access") == access
    os.setxattr(".", "system.posix_acl_default", access)
    robam("certify", "private", "--save")
    assert "system.posix_acl_access" not in os.listxattr("private")
