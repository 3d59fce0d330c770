"""Lists the public API of a crate from rustdoc's JSON, and finds the breaks between two listings.

A line is either a *promise*, such as `fn Device::sync(self: &Self) -> Result<()>`, or `PROMISE needs X`, which says what a
user must supply to rely on that promise: a bound, a field, a match arm or an item of a trait. Removing a promise is a
break, and so is adding a need to one.

An item is listed under each of its public paths. Its members and the signatures that mention it use the shortest one. An item
that signatures mention but no path reaches is `_::Name`, so that moving it between private modules changes nothing.
"""

import re
from collections import deque
from collections.abc import Iterable

from signatures import Json, Printer, tagged

NEEDS = " needs "

# Stable Rust cannot name these, so no program relies on them.
UNSTABLE_TRAITS = {"std::Freeze", "std::StructuralPartialEq", "std::TrivialClone", "std::UnsafeUnpin"}


def breaks(released: set[str], current: set[str]) -> list[str]:
    gone = [f"gone: {line}" for line in released - current if NEEDS not in line]
    new = [f"new: {line}" for line in current - released if NEEDS in line and line.split(NEEDS)[0] in released]
    return sorted(gone + new)


def is_hidden(item: Json) -> bool:
    """Whether the item is private or `#[doc(hidden)]`. Variants, impls and the members of traits have the default visibility."""
    return item["visibility"] not in ("public", "default") or {"other": "#[doc(hidden)]"} in item["attrs"]


def is_exhaustive(item: Json) -> bool:
    return "non_exhaustive" not in item["attrs"]


def without_lifetimes(header: str) -> str:
    """The header of an impl in one spelling, whether its lifetimes are named or elided. `'static` stays."""
    return re.sub(r"'(?!static\b)\w+,? ?", "", header).replace("<>", "")


class Listing:
    def __init__(self, crate: Json) -> None:
        self.crate = crate
        self.lines: set[str] = set()
        self.print = Printer(self.mention, self.hidden_members)
        self.public_paths: dict[int, list[str]] = {}
        self.find_public_paths()
        self.mentioned = set(self.public_paths)
        self.unlisted = list(self.public_paths)
        while self.unlisted:
            self.list_item(self.unlisted.pop())

    def item(self, item_id: int | None) -> Json:
        """The item with this id, or `None` if it belongs to another crate."""
        item = self.crate["index"].get(str(item_id))
        return item if item and item["crate_id"] == 0 else None

    def visible(self, ids: Iterable[int | None]) -> list[Json]:
        return [item for item in map(self.item, ids) if item and not is_hidden(item)]

    def hidden_members(self, trait_id: int) -> set[str]:
        trait = self.item(trait_id)
        members = trait["inner"].get("trait", {}).get("items", []) if trait else []
        return {member["name"] for member in map(self.item, members) if is_hidden(member)}

    def find_public_paths(self) -> None:
        modules = deque([("", self.crate["root"])])
        while modules:
            prefix, module = modules.popleft()
            for item in self.visible(self.item(module)["inner"]["module"]["items"]):
                kind, inner = tagged(item["inner"])
                name, target = (inner["name"], inner["id"]) if kind == "use" else (item["name"], item["id"])
                local = self.item(target)
                if kind == "use" and inner["is_glob"]:
                    if not local or "module" not in local["inner"]:
                        raise ValueError(f"cannot list what `use {inner['source']}::*` exports")
                    modules.append((prefix, target))
                elif not local:
                    self.lines.add(f"use {prefix}{name} = {self.foreign_name(target)}")
                elif not is_hidden(local):
                    self.public_paths.setdefault(target, []).append(prefix + name)
                    if "module" in local["inner"]:
                        modules.append((f"{prefix}{name}::", target))

    def foreign_name(self, item_id: int) -> str:
        """The crate and the name, without the private modules between them, which other crates are free to change."""
        path = self.crate["paths"][str(item_id)]["path"]
        crate = "std" if path[0] in ("core", "alloc") else path[0]
        return f"{crate}::{path[-1]}" if len(path) > 1 else crate

    def name(self, item_id: int) -> str:
        if item_id in self.public_paths:
            return min(self.public_paths[item_id], key=lambda path: (path.count("::"), path))
        summary = self.crate["paths"].get(str(item_id))
        if summary and summary["crate_id"] != 0:
            return self.foreign_name(item_id)
        item = self.item(item_id)
        return f"_::{item['name']}" if item and not is_hidden(item) else "_"

    def mention(self, item_id: int) -> str:
        """The name of an item in a signature. Users can reach the item through that signature, so it is listed too."""
        if item_id not in self.mentioned and self.visible([item_id]):
            self.mentioned.add(item_id)
            self.unlisted.append(item_id)
        return self.name(item_id)

    def promise(self, line: str, needs: Iterable[str] = ()) -> None:
        self.lines.add(line)
        self.lines.update(line + NEEDS + need for need in needs)

    def list_item(self, item_id: int) -> None:
        item, name = self.item(item_id), self.name(item_id)
        kind, inner = tagged(item["inner"])
        for path in self.public_paths.get(item_id, []):
            self.promise(f"path {path}: {kind} {name}")
        for attribute_kind, attribute in map(tagged, item["attrs"]):
            if attribute_kind == "repr":
                self.promise(f"repr {name}: " + ", ".join(f"{key} {value}" for key, value in attribute.items() if value))
        if kind in ("struct", "enum", "trait"):
            generics = self.print.generics(inner["generics"])
            self.promise(f"{kind} {name}{generics.parameters}", generics.bounds)
            {"struct": self.list_fields, "enum": self.list_variants, "trait": self.list_trait}[kind](item, name)
            for impl in self.visible(inner["implementations" if kind == "trait" else "impls"]):
                self.list_impl(impl["inner"]["impl"], listed_for=item_id)
        elif kind not in ("module", "macro"):
            self.list_member(item, name)

    def list_fields(self, item: Json, name: str) -> None:
        """Lists a struct or a variant. Users can build it if it is exhaustive and all its fields are public."""
        shape, fields = tagged(tagged(item["inner"])[1]["kind"])
        ids = fields["fields"] if isinstance(fields, dict) else fields or []
        public = self.visible(ids)
        for field in public:
            self.promise(f"field {name}.{field['name']}: {self.print.type(field['inner']['struct_field'])}")
        if is_exhaustive(item) and len(public) == len(ids):
            self.promise(f"build {name} ({shape})", [field["name"] for field in public])

    def list_variants(self, item: Json, name: str) -> None:
        ids = item["inner"]["enum"]["variants"]
        variants = self.visible(ids)
        can_cast = all(is_exhaustive(each) and each["inner"]["variant"]["kind"] == "plain" for each in variants)
        value = -1
        for variant in variants:
            written = variant["inner"]["variant"]["discriminant"]
            value = int(written["value"]) if written else value + 1
            self.promise(f"variant {name}::{variant['name']}" + f" = {value}" * can_cast)
            self.list_fields(variant, f"{name}::{variant['name']}")
        if is_exhaustive(item) and len(variants) == len(ids):
            self.promise(f"match {name}", [variant["name"] for variant in variants])

    def required_members(self, trait: Json) -> list[Json]:
        def has_default(member: Json) -> bool:
            kind, inner = tagged(member["inner"])
            return bool(inner[{"function": "has_body", "assoc_const": "value", "assoc_type": "type"}[kind]])

        return [member for member in map(self.item, trait["items"]) if not has_default(member)]

    def is_sealed(self, trait_id: int) -> bool:
        """Whether implementing the trait takes a name that is private or hidden."""
        if trait_id not in self.public_paths:
            return self.name(trait_id).startswith("_")
        trait = self.item(trait_id)["inner"]["trait"]
        supertraits = [bound["trait_bound"]["trait"]["id"] for bound in trait["bounds"] if "trait_bound" in bound]
        return any(map(is_hidden, self.required_members(trait))) or any(map(self.is_sealed, supertraits))

    def list_trait(self, item: Json, name: str) -> None:
        trait = item["inner"]["trait"]
        supertraits = [self.print.bound(bound) for bound in trait["bounds"]]
        for supertrait in supertraits:
            self.promise(f"supertrait {name}: {supertrait}")
        if trait["is_dyn_compatible"] and item["id"] in self.public_paths:
            self.promise(f"dyn {name}")
        is_open = not self.is_sealed(item["id"])
        if is_open:
            required = [member["name"] for member in self.required_members(trait)]
            self.promise(f"implement {'unsafe ' * trait['is_unsafe']}{name}", supertraits + required)
        for member in self.visible(trait["items"]):
            self.list_member(member, f"{name}::{member['name']}", is_implemented_by_users=is_open)

    def list_impl(self, impl: Json, listed_for: int) -> None:
        trait = impl["trait"]
        # rustdoc repeats a blanket impl for each type that it covers.
        if impl["blanket_impl"] or impl["is_negative"]:
            return
        in_header: set[int] = set()
        header = Printer(lambda item_id: in_header.add(item_id) or self.name(item_id), self.hidden_members)
        owner, trait_name = header.type(impl["for"]), header.path(trait) if trait else ""
        # An impl that involves an item without a public path is listed only with that item, once a signature mentions it.
        if any(self.name(other).startswith("_") for other in in_header - {listed_for}) or trait_name in UNSTABLE_TRAITS:
            return
        generics, members = header.generics(impl["generics"]), self.visible(impl["items"])
        if trait:
            self.promise(without_lifetimes(f"impl{generics.parameters} {trait_name} for {owner}"), generics.bounds)
            owner, hidden = f"<{owner} as {trait_name}>", self.hidden_members(trait["id"])
            members = [member for member in members if "assoc_type" in member["inner"] and member["name"] not in hidden]
        for member in members:
            self.list_member(member, f"{owner}::{member['name']}", outer_bounds=[] if trait else generics.bounds)

    def list_member(
        self, item: Json, name: str, outer_bounds: Iterable[str] = (), is_implemented_by_users: bool = False
    ) -> None:
        """Lists a function, a constant, a static or an alias, also inside a trait or an impl."""
        kind, inner = tagged(item["inner"])
        generics = self.print.generics(inner.get("generics", {"params": [], "where_predicates": []}))
        needs = [*outer_bounds, *generics.bounds]
        if kind == "function":
            header = inner["header"]
            line = f"{'async ' * header['is_async']}fn {name}{generics.parameters}{self.print.signature(inner['sig'])}"
            needs += ["unsafe"] * header["is_unsafe"]
            if header["is_const"]:
                self.promise(f"const fn {name}")
        elif kind in ("constant", "assoc_const", "static"):
            line = f"{kind} {'mut ' * inner.get('is_mutable', False)}{name}: {self.print.type(inner['type'])}"
        elif kind in ("type_alias", "assoc_type"):
            line = f"type {name}{generics.parameters}" + (f" = {self.print.type(inner['type'])}" if inner["type"] else "")
            for bound in map(self.print.bound, inner.get("bounds", [])):
                self.promise(f"type {name}: {bound}")
                needs += [bound] * is_implemented_by_users
        else:
            raise ValueError(f"cannot list the {kind} `{name}`")
        if is_implemented_by_users and needs:
            # A user's impl may repeat the bounds, so removing one is a break, just as adding one is.
            self.promise(f"{line} where {', '.join(needs)}")
        self.promise(line, needs)
