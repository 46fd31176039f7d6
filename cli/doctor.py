"""`doctor`: whether this machine, the store and the chosen models work."""

from ..memory.errors import ImpactCycleError
from .app import JsonOption, StoreOption, app
from .settings_options import SettingsFlags, with_settings
from .terminal import print_json, say


@app.command()
@with_settings
def doctor(*, flags: SettingsFlags, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Check the device, the store and the models that these settings choose.

    Each model gets one tiny request, about a drawn square. A local one is downloaded if need be.
    """
    from ..workspace import examine

    findings = []
    for finding in examine(flags.settings(), store):
        findings.append(finding)
        mark, style = ("ok    ", None) if finding.ok else ("FAILED", "red")
        say(f"{mark} {finding.subject}: {finding.detail}", style, stderr=as_json)
    if as_json:
        print_json([finding.to_json() for finding in findings])
    if failed := [finding.subject for finding in findings if not finding.ok]:
        raise ImpactCycleError(f"{len(failed)} check(s) failed: {', '.join(failed)}")
