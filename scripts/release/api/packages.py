"""What Cargo's manifests say: the libraries, their features, and the versions of their dependencies."""

from typing import Any, NamedTuple


class Feature(NamedTuple):
    crate: str
    name: str


def crate_name(package: str) -> str:
    return package.replace("-", "_")


def compatible_series(requirement: str) -> str:
    """The part of a version that Cargo holds fixed: `30` of `^30.1`, and `0.17` of `^0.17.2`."""
    parts = requirement.lstrip("^=~").split(".")
    return ".".join(parts[:2]) if parts[0] == "0" else parts[0]


class Packages:
    def __init__(self, metadata: list[Any]) -> None:
        """Takes the `packages` of `cargo metadata`."""
        self.packages = {}
        for package in metadata:
            if any("lib" in target["kind"] for target in package["targets"]):
                self.packages[crate_name(package["name"])] = package

    def libraries(self) -> list[str]:
        return sorted(self.packages)

    def features(self, crate: str) -> set[str]:
        return set(self.packages[crate]["features"])

    def dependencies(self, crate: str) -> list[Any]:
        """All but those of its tests and its build script."""
        return [dependency for dependency in self.packages[crate]["dependencies"] if dependency["kind"] is None]

    def versions(self, outside_crate: str) -> set[str]:
        """The versions of another project's crate that the libraries depend on."""
        return {
            compatible_series(dependency["req"])
            for crate in self.packages
            for dependency in self.dependencies(crate)
            if crate_name(dependency["name"]) == outside_crate
        }

    def enabled_by(self, crate: str, feature: str | None) -> set[Feature]:
        """The features, in all our crates, that a program gets by depending on one crate with one feature or none."""
        enabled: set[Feature] = set()
        self.enable_crate(crate, enabled)
        if feature is not None:
            self.enable_feature(Feature(crate, feature), enabled)
        return enabled

    def enable_crate(self, crate: str, enabled: set[Feature]) -> None:
        for dependency in self.dependencies(crate):
            if not dependency["optional"]:
                self.enable_dependency(dependency, enabled)

    def enable_dependency(self, dependency: Any, enabled: set[Feature]) -> None:
        crate = crate_name(dependency["name"])
        if crate not in self.packages:
            return
        self.enable_crate(crate, enabled)
        for name in dependency["features"]:
            self.enable_feature(Feature(crate, name), enabled)
        if dependency["uses_default_features"]:
            self.enable_feature(Feature(crate, "default"), enabled)

    def enable_feature(self, feature: Feature, enabled: set[Feature]) -> None:
        if feature in enabled or feature.crate not in self.packages:
            return
        enabled.add(feature)
        # An entry is `FEATURE`, `dep:PACKAGE`, `PACKAGE/FEATURE` or `PACKAGE?/FEATURE`.
        for entry in self.packages[feature.crate]["features"].get(feature.name, []):
            first, _, their_feature = entry.partition("/")
            if not their_feature and not first.startswith("dep:"):
                self.enable_feature(Feature(feature.crate, first), enabled)
                continue
            for dependency in self.dependencies(feature.crate):
                if dependency["name"] == first.removeprefix("dep:"):
                    self.enable_dependency(dependency, enabled)
            if their_feature:
                self.enable_feature(Feature(crate_name(first.removesuffix("?")), their_feature), enabled)
