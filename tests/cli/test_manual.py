"""The manual's commands. A console block is run. An sh block needs the reader's own files or
minutes of work, so only its options are checked."""

import re

import pytest
from guides import PAGES, blocks_of, copy_examples, run_guide


@pytest.mark.unsanitized
@pytest.mark.parametrize("page", [page for page in PAGES if blocks_of(page, "console")])
def test_a_page_prints_what_it_shows(robam, page):
    copy_examples()
    assert run_guide(robam, page) > 0


def test_the_other_commands_have_the_options_that_are_shown(robam):
    text = "".join(block for page in PAGES for block in blocks_of(page, "sh"))
    commands = re.findall(r"^robam (\w+)([^#\n]*)", text.replace("\\\n", " "), re.MULTILINE)
    assert commands
    for name, arguments in commands:
        known = re.findall(r"--[a-z-]+", robam(name, "--help").stdout)
        assert set(re.findall(r"(?<= )--[a-z-]+", arguments)) <= set(known), (name, arguments)
