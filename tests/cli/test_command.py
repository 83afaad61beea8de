"""What all commands have in common, and the mistakes that newcomers make with them."""

import inspect
import json
import os
import re
import shlex
import subprocess
import sys
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path

import pytest

import wikinym
from wikinym import cli
from wikinym.cli.commands import COMMANDS
from wikinym.cli.parsing import parse
from wikinym.sources.download import download

PLAIN_C = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


def options_of(command):
    parser = ArgumentParser(add_help=False)
    import_module(f"wikinym.cli.{command}").add_arguments(parser)
    return parser._actions


def test_help_and_version(run_cli):
    assert run_cli("--version").stdout == f"wikinym {wikinym.__version__}\n"
    assert set(COMMANDS) <= set(run_cli().stdout.split())
    assert run_cli("help", "link").stdout.startswith("usage: wikinym link KB [FILE...] [options]\n")


@pytest.mark.parametrize("command", COMMANDS)
def test_the_usage_names_what_is_required_and_the_examples_are_valid(command):
    required = [each for each in options_of(command) if each.required or not each.option_strings]
    assert re.findall(r"[A-Z|]+", COMMANDS[command].arguments) == [each.metavar for each in required]
    for example in COMMANDS[command].examples:
        module, _ = parse([command, *shlex.split(example)])
        assert module.__name__ == f"wikinym.cli.{command}"


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_in_the_help_and_in_the_docs(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        cli.run([command, "-h"])
    shown = capsys.readouterr().out
    docs = "".join(page.read_text("utf-8") for page in Path(__file__).parents[2].glob("docs/*.md"))
    for names in (option.option_strings for option in options_of(command) if option.option_strings):
        assert names[0] in shown
        assert re.search(rf"{names[0]}(?![\w-])", docs), names


@pytest.mark.parametrize(
    ("command", "function"),
    [("build", wikinym.build), ("corpus", wikinym.make_corpus), ("export", wikinym.export), ("download", download)],
)
def test_options_are_keywords_of_the_function_and_the_help_has_its_defaults(command, function):
    parameters = inspect.signature(function).parameters
    for option in options_of(command):
        assert option.dest in parameters
        if stated := re.search(r"Default: ([\w.]+)\.$", option.help):
            assert stated[1] == str(parameters[option.dest].default)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["link", "a.txt", "KB"], 1, "a.txt is not a knowledge base: it is a file"),
        (["lookup", "Paris", "KB"], 1, "The knowledge base 'Paris' does not exist"),
        (["info", "."], 1, "it has no manifest.json"),
        (["link", "KB", "--threshold", "50"], 2, "from 0 to 1"),
        (["lnk", "KB"], 2, "no command 'lnk'. Did you mean link?"),
        (["link", "KB", "--treshold=0.5"], 2, "Did you mean --threshold?"),
        (["info", "KB", "--", "a.txt"], 2, "arguments: a.txt. `wikinym info --help` lists"),
        (["build", "memory://dump.xml", "-o", "new"], 1, "reads no URL"),
        (["link", "KB", "--text"], 2, "expected one argument"),
        (["link", "KB", "-o", "--", "a.txt"], 2, "expected one argument"),
        (["link", "KB", "--text", os.fsdecode(b"Z\xfcrich")], 2, "not UTF-8"),
        (["link", "KB", "a.txt", "-o", "a.txt/out.jsonl"], 1, "wikinym: Not a directory: "),
        (["evaluate", "KB", "--html", "a.txt"], 1, "would overwrite a.txt"),
        (["convert", "a.txt", "--language", "English"], 1, "'English' is not a language code"),
    ],
)
def test_a_mistake_gives_its_cause_and_loses_nothing(run_cli, demo_kb, tmp_path, arguments, status, message):
    (tmp_path / "a.txt").write_text("Oslo froze.")
    result = run_cli(*(demo_kb if each == "KB" else each for each in arguments), cwd=tmp_path)
    assert result.returncode == status
    assert message in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.txt": "Oslo froze."}


def test_texts_and_files_may_look_like_options_and_follow_them(run_cli, demo_kb, tmp_path):
    names = ["-o.txt", "a b [1]*%41#é.txt"]
    for name in names:
        (tmp_path / name).write_text("Oslo")
    texts = ["--text", "-oh, Oslo", "--text", "--help", "--text", "--", "--text=--"]
    for arguments in (["--", *names], ["--concepts", "--", *names], [f"./{names[0]}", "--concepts", names[1]]):
        result = run_cli("link", *texts, demo_kb, *arguments, cwd=tmp_path)
        linked = [json.loads(line)["text"] for line in result.stdout.splitlines()]
        assert linked == ["-oh, Oslo", "--help", "--", "--", "Oslo", "Oslo"]


@pytest.mark.parametrize("arguments", [["corpus"], ["export", "gazetteer", "--format", "tsv"]])
def test_a_name_that_is_not_utf8_is_named_where_it_cannot_be_used(run_cli, demo_kb, tmp_path, arguments):
    folder = tmp_path / os.fsdecode(b"caf\xe9")
    result = run_cli(arguments[0], demo_kb, *arguments[1:], "--workers", 1, "-o", folder / "out")
    assert result.returncode == 1
    assert result.stderr.endswith("caf\\xe9/out' is not UTF-8, which this command needs. Rename it.\n")


@pytest.mark.parametrize(
    "name", [["Marie", "Curie"], ["Curie"], ["Q7186"], ["https://en.wikipedia.org/wiki/Marie_Curie"]]
)
def test_lookup_takes_a_title_a_name_or_an_id_in_any_locale(run_cli, demo_kb, name):
    shown = run_cli("lookup", demo_kb, *name, env=PLAIN_C).stdout
    assert "Names of Marie Curie:" in shown
    assert "Maria Skłodowska" in shown


def test_a_linker_file_says_what_it_can_do(run_cli, demo_kb, tmp_path):
    wikinym.export(demo_kb, "linker", file := tmp_path / "demo.wikinym")
    shown = run_cli("info", file).stdout
    assert "for linking only" in shown
    assert "links by dictionary" in shown
    assert "without a gold file" in run_cli("evaluate", file).stderr


def test_a_text_argument_is_utf8_in_any_locale(run_cli, demo_kb):
    [mention] = json.loads(run_cli("link", demo_kb, "--text", "In Zürich.", env=PLAIN_C).stdout)["mentions"]
    assert (mention["start"], mention["end"], mention["title"]) == (3, 9, "Zürich")


@pytest.mark.parametrize("arguments", [["info"], ["lookup", "Paris"], ["export", "gazetteer", "-o", "-"]])
def test_a_reader_that_has_left_ends_a_command_quietly(demo_kb, arguments):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "wikinym", arguments[0], demo_kb, *arguments[1:]]
    result = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, check=False)
    os.close(writing)
    assert (result.returncode, result.stderr) == (0, b"")


def test_a_build_goes_on_when_nobody_reads_its_notes(make_dump, tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "wikinym", "build", make_dump({"Oslo": "A [[city]]."}), "-o", tmp_path / "kb"]
    status = subprocess.run(command, stderr=writing, check=False).returncode
    os.close(writing)
    assert status == 0
    assert wikinym.Wiki(tmp_path / "kb").article("Oslo").text == "A city."
