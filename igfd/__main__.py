from igfd.cli import app

app(prog_name="igfd")
