"""Run load scenarios, write a report, and exit with 1 if a target in targets.toml is missed."""

import argparse
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from loadtest.load import scenarios
from loadtest.load.driver import Driver
from loadtest.load.report import render
from loadtest.processes import Service
from loadtest.timing import locate_cpu_ms
from photolocate import Library
from photolocate.inputs.source import Source
from photolocate.inputs.sources import find_photos
from photolocate.parallel import available_cores
from photolocate_service.demo import PHOTOS

AT_CAPACITY = {
    f.__name__: f for f in (scenarios.steady, scenarios.spike, scenarios.mixed, scenarios.soak)
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m loadtest.load", description=__doc__)
    parser.add_argument("scenarios", nargs="+", choices=["smoke", "ramp", *AT_CAPACITY])
    parser.add_argument("--references", type=Path, help="to serve (default: the demo's)")
    parser.add_argument("--queries", type=Path, default=PHOTOS / "truth.csv", help="to send")
    parser.add_argument("--url", help="of a running service, in place of starting one")
    parser.add_argument("--capacity", type=float, help="photos a second (default: ramp finds it)")
    parser.add_argument("--poisson", action="store_true", help="arrive at random, not evenly")
    parser.add_argument("--report", type=Path, default=Path("load-report.html"))
    options = parser.parse_args()
    if options.url and not options.capacity and options.scenarios != ["smoke"]:
        parser.error("--url needs --capacity; for ramp, give the rate that you expect")
    return options


def ideal_rate(library: Library, photos: Sequence[Source]) -> float:
    cost_ms = locate_cpu_ms(library, [photo.path for photo in photos], jobs=None)
    return float(1000 * available_cores() / (cost_ms + scenarios.TARGETS["ramp"]["overhead_ms"]))


def main() -> int:
    options, outcomes = parse_arguments(), {}
    photos, capacity = list(find_photos(options.queries)), options.capacity
    with ExitStack() as stack:
        service, ideal = None, capacity
        if not options.url:
            path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "load.library"
            references = options.references or PHOTOS / "reference"
            library = Library.create(path, references, place_from_folder=not options.references)
            ideal = ideal_rate(library, photos)
            service = stack.enter_context(Service(path))
        driver = Driver(service.url if service else options.url, photos, options.poisson, service)
        if "smoke" in options.scenarios:
            outcomes["smoke"] = scenarios.smoke(driver)
        wanted = [name for name in options.scenarios if name in AT_CAPACITY]
        if "ramp" in options.scenarios or (wanted and not capacity):
            outcomes["ramp"] = scenarios.ramp(driver, ideal)
            capacity = outcomes["ramp"][1][0].value
        for name in wanted if capacity else ():
            outcomes[name] = AT_CAPACITY[name](driver, capacity)
    arrivals = "Poisson" if options.poisson else "Evenly spaced"
    setting = f"{arrivals} arrivals of {len(photos)} photos, sent from {available_cores()} cores."
    options.report.write_text(render(setting, outcomes), "utf-8")
    for name, (_, checks) in outcomes.items():
        for check in checks:
            missed = "" if check.met else "MISSED"
            print(f"{name:7}{check.name:38}{check.value:8.3g}  {check.target:14}{missed}")
    print(f"Report: {options.report}")
    return int(not all(check.met for _, checks in outcomes.values() for check in checks))


if __name__ == "__main__":
    raise SystemExit(main())
