import pytest

from impact_cycle import InputError, Settings
from impact_cycle.backends.hosted.providers import PROVIDERS
from impact_cycle.graph_flow.settings_sources import change_settings, load_settings

URL = "http://127.0.0.1:8000/v1"
CLEAN = f"""backend = "openai"
base_url = "{URL}"
max_calls = 40
[global_audit]
backend = "gemini"
[method]
rounds = 3
"""


@pytest.fixture
def config(tmp_path):
    def config(text, name="settings.toml"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return config


def test_a_flag_beats_the_environment_which_beats_the_file(config, monkeypatch):
    monkeypatch.setenv("IMPACT_CYCLE_MAX_CALLS", "50")
    monkeypatch.setenv("IMPACT_CYCLE_METHOD_ROUNDS", "4")
    monkeypatch.setenv("IMPACT_CYCLE_GLOBAL_AUDIT_MODEL", "g-1")
    monkeypatch.setenv("IMPACT_CYCLE_SUPERVISOR", "ada")
    settings = load_settings(config(CLEAN), {"method.rounds": "5"})
    assert (settings.base_url, settings.max_calls, settings.method.rounds) == (URL, 50, 5)
    assert settings.choice_for("local_grounding").base_url == URL
    audit = settings.choice_for("global_audit")
    assert (audit.model, audit.base_url) == ("g-1", PROVIDERS["gemini"].base_url)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("\ufeff" + CLEAN.replace("\n", "\r\n"), "a.toml"),
        (CLEAN.replace("base_url", "Base-URL").replace("openai", " OpenAI "), "a.TOML"),
        (CLEAN.replace("max_calls = 40", '"max calls" = "40"').replace("v1", "v1/"), "a.toml"),
        (CLEAN.replace("global_audit", "GlobalAudit").replace("[method]", "[METHOD]"), "a.toml"),
        (
            f"backend: openai\nbaseUrl: {URL}\nmax_calls: 40\nmodel:\n"
            "global_audit.backend: gemini\nmethod:\n  rounds: 3\n",
            "a.yaml",
        ),
    ],
)
def test_a_file_works_as_people_type_it(config, text, name):
    assert load_settings(config(text, name)) == load_settings(config(CLEAN))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('bakend = "openai"', "'bakend': did you mean 'backend'"),
        ("rounds = 3", "did you mean 'method.rounds'"),
        ("[method]\nmax_calls = 3", "did you mean 'max_calls'"),
        ('[global_audit]\nmodle = "x"', "did you mean 'global_audit.model'"),
        ("max_calls = 1\nmax-calls = 2", "max_calls is set twice"),
        ("concurrency = 0", "concurrency"),
        ("backend = openai", "line 1"),
        ('method = "paper"', "must be a table"),
        (f'base_url = "{URL}"', "needs the backend openai or gemini"),
        ('backend = "openai"\nbase_url = "localhost:8000"', "a whole URL"),
    ],
)
def test_a_bad_setting_is_named(config, text, cause):
    with pytest.raises(InputError, match=cause):
        load_settings(config(text))


def test_a_misspelt_variable_is_named(monkeypatch):
    monkeypatch.setenv("IMPACT_CYCLE_BAKEND", "openai")
    with pytest.raises(InputError, match=r"IMPACT_CYCLE_BAKEND.*'backend'"):
        load_settings()


@pytest.mark.parametrize(
    "setting",
    [
        "api_key=secret-123456",
        "base_url=http://me:secret-123456@127.0.0.1/v1",
        "base_url=http://127.0.0.1/v1?key=secret-123456",
        "base_url=http://127.0.0.1/secret-123456/v1",
        "global_audit.model=secret-123456",
    ],
)
def test_a_key_is_neither_stored_nor_shown(cli, street_video, store, monkeypatch, setting):
    monkeypatch.setenv("OPENAI_API_KEY", "secret-123456")
    flags = "--backend", "openai", "--max-calls", "0", "--set", setting
    result = cli("run", street_video, *flags)
    assert result.code == 2 and "key" in result.err and "secret" not in result.err
    assert not store.exists()


def test_a_model_and_an_address_do_not_follow_to_another_backend(config):
    settings = load_settings(config(CLEAN), {"model": "m-1", "local_grounding.model": "m-2"})
    changed = change_settings(settings, flags={"backend": "local"})
    assert (changed.model, changed.base_url, changed.local_grounding.model) == (None, None, None)
    assert changed.global_audit == settings.global_audit
    assert change_settings(settings, flags={"backend": "OpenAI"}) == settings
    assert load_settings(config('model = "m-1"'), {"backend": "gemini"}).model == "m-1"


def test_the_address_of_a_local_session_serves_its_hosted_verifier():
    settings = load_settings(flags={"base_url": URL, "global_audit.backend": "openai"})
    assert settings.choice_for("global_audit").base_url == URL
    assert settings.choice_for("local_grounding").backend == "local"


def test_the_sdks_own_address_variable_is_kept_with_the_session(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", URL)
    settings = load_settings(flags={"backend": "openai"})
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert change_settings(settings, flags={"max_calls": 5}).base_url == URL


def test_another_preset_keeps_only_the_departures():
    paper = load_settings(flags={"preset": "paper", "method.rounds": 3})
    assert paper == Settings(preset="paper", method={"rounds": 3})
    default = change_settings(paper, flags={"preset": "default"})
    assert default.method == Settings(method={"rounds": 3}).method
    assert change_settings(default, flags={"preset": "paper"}) == paper
    assert load_settings(flags={"method.window_seconds": "None"}).method.window_seconds is None


def test_a_session_keeps_its_ontology_which_is_found_beside_the_file(config):
    ontology = config('labels = ["cow"]', "farm.toml")
    settings = load_settings(config('ontology = "farm.toml"'))
    assert settings.ontology == str(ontology)
    with pytest.raises(InputError, match="keeps its ontology"):
        change_settings(settings, flags={"ontology": "vidor"})


def test_another_model_keeps_only_the_tables_of_weights_that_the_user_set():
    own = {"weights": {"rel": {"global_audit": 2}}}
    changed = change_settings(Settings(method=own), flags={"backend": "openai"})
    assert changed.method == Settings(backend="openai", method=own).method
