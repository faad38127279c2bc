import json
import sys

from langgraph_sdk import get_sync_client
from parts import ROOT, SMALL, server_process

INPUTS = {
    "question": "Who built the mill?",
    "documents": ["Soup is hot.", {"page_content": "The mill was built by Ola Berg.", "id": "a7"}],
    "settings": {"passages": False, "samples": 1, "temperature": 0, "max_tokens": 32},
}
RESULT = {"answer", "status", "citations", "votes", "chains", "sub_questions", "evidence", "sources", "usage"}


def test_langgraph_dev_serves_the_graphs_with_their_schemas(tmp_path, monkeypatch):
    settings = {"IGFD_LLM": SMALL, "LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true"}
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)  # where it keeps its threads
    command = [sys.executable, "-m", "langgraph_cli", "dev", "--no-browser", "--no-reload"]
    with server_process([*command, "--config", str(ROOT / "langgraph.json")], tmp_path, "/ok") as address:
        client = get_sync_client(url=address, api_key=None)
        assistants = {assistant["graph_id"]: assistant["assistant_id"] for assistant in client.assistants.search()}
        schemas = client.assistants.get_schemas(assistants["igfd"])
        result = client.runs.wait(None, "igfd", input=INPUTS)

    assert assistants.keys() == json.loads((ROOT / "langgraph.json").read_text())["graphs"].keys()
    assert schemas["input_schema"]["properties"].keys() == {"question", "documents", "chat_history", "settings"}
    assert schemas["input_schema"]["required"] == ["question"]
    assert schemas["output_schema"]["properties"].keys() == result.keys() == RESULT
    assert "Berg" in result["answer"]
    assert result["evidence"][0]["id"] == "a7"
