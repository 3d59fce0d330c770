"""Prints the types, bounds and generics of rustdoc's JSON as Rust."""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from typing import Any

Json = Any


def tagged(value: Json) -> tuple[str, Json]:
    """The name and the contents of a serialised Rust enum."""
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def angled(parts: Iterable[str]) -> str:
    text = ", ".join(parts)
    return f"<{text}>" if text else ""


@dataclass
class Generics:
    # The list of parameters, with their defaults and any `?Sized`.
    parameters: str
    # One `T: Bound` for each bound, whether it stands in the list or in a `where`.
    bounds: list[str]


@dataclass
class Printer:
    # Gives the name to print for the id of an item.
    name_of: Callable[[int], str]
    # Gives the members of a trait that are no part of the API, for its id.
    hidden_members: Callable[[int], set[str]]

    def path(self, path: Json) -> str:
        return self.name_of(path["id"]) + self.arguments(path["args"], self.hidden_members(path["id"]))

    def arguments(self, arguments: Json, hidden: Container[str] = ()) -> str:
        match tagged(arguments) if arguments else None:
            case None:
                return ""
            case ("angle_bracketed", {"args": listed, "constraints": constraints}):
                shown = [self.constraint(each) for each in constraints if each["name"] not in hidden]
                return angled([*map(self.argument, listed), *shown])
            case ("parenthesized", {"inputs": inputs, "output": output}):
                return self.call(inputs, output)
        raise ValueError(f"unknown generic arguments: {arguments}")

    def argument(self, argument: Json) -> str:
        match tagged(argument):
            case ("type", ty):
                return self.type(ty)
            case ("lifetime", text) | ("const" | "constant", {"expr": text}):
                return text
        raise ValueError(f"unknown generic argument: {argument}")

    def constraint(self, constraint: Json) -> str:
        kind, value = tagged(constraint["binding"])
        name = constraint["name"] + self.arguments(constraint["args"])
        return f"{name} = {self.argument(value)}" if kind == "equality" else f"{name}: {self.bounds(value)}"

    def call(self, inputs: Iterable[Json], output: Json) -> str:
        return f"({', '.join(map(self.type, inputs))})" + (f" -> {self.type(output)}" if output else "")

    def signature(self, signature: Json) -> str:
        """Leaves out the names of the parameters, which no caller depends on, but for `self`."""
        text = self.call([ty for _, ty in signature["inputs"]], signature["output"])
        is_method = [name for name, _ in signature["inputs"][:1]] == ["self"]
        return f"(self: {text[1:]}" if is_method else text

    def type(self, ty: Json) -> str:
        match tagged(ty):
            case ("primitive" | "generic", name):
                return name
            case ("resolved_path", path):
                return self.path(path)
            case ("tuple", fields):
                return f"({', '.join(map(self.type, fields))}{',' * (len(fields) == 1)})"
            case ("slice", element):
                return f"[{self.type(element)}]"
            case ("array", {"type": element, "len": length}):
                return f"[{self.type(element)}; {length}]"
            case ("borrowed_ref", {"lifetime": lifetime, "is_mutable": is_mutable, "type": target}):
                return f"&{lifetime + ' ' if lifetime else ''}{'mut ' * is_mutable}{self.type(target)}"
            case ("raw_pointer", {"is_mutable": is_mutable, "type": target}):
                return f"*{'mut' if is_mutable else 'const'} {self.type(target)}"
            case ("function_pointer", {"sig": signature, "header": header}):
                return f"{'unsafe ' * header['is_unsafe']}fn{self.signature(signature)}"
            case ("impl_trait", bounds):
                return f"impl {self.bounds(bounds)}"
            case ("dyn_trait", {"traits": traits, "lifetime": lifetime}):
                return "dyn " + " + ".join([self.path(each["trait"]) for each in traits] + [lifetime] * bool(lifetime))
            case ("qualified_path", {"name": name, "args": arguments, "self_type": owner, "trait": trait}):
                as_trait = f" as {self.path(trait)}" if trait else ""
                return f"<{self.type(owner)}{as_trait}>::{name}{self.arguments(arguments)}"
        raise ValueError(f"unknown type: {ty}")

    def bound(self, bound: Json) -> str:
        match tagged(bound):
            case ("trait_bound", {"trait": trait, "modifier": modifier}):
                return "?" * (modifier == "maybe") + self.path(trait)
            case ("outlives", lifetime):
                return lifetime
            case ("use", captured):
                return f"use<{', '.join(tagged(each)[1] for each in captured)}>"
        raise ValueError(f"unknown bound: {bound}")

    def bounds(self, bounds: Json) -> str:
        return " + ".join(sorted(map(self.bound, bounds)))

    def generics(self, generics: Json) -> Generics:
        parameters: list[str] = []
        bounds: list[str] = []
        for parameter in generics["params"]:
            name = parameter["name"]
            match tagged(parameter["kind"]):
                case ("lifetime", {"outlives": lifetimes}):
                    parameters.append(name)
                    bounds += [f"{name}: {lifetime}" for lifetime in lifetimes]
                case ("type", {"is_synthetic": True}):
                    pass  # The `impl Trait` of an argument is printed with that argument.
                case ("type", {"bounds": listed, "default": default}):
                    parameters.append(name + (f" = {self.type(default)}" if default else ""))
                    bounds += [f"{name}: {self.bound(bound)}" for bound in listed]
                case ("const", {"type": ty, "default": default}):
                    parameters.append(f"const {name}: {self.type(ty)}" + (f" = {default}" if default else ""))
                case _:
                    raise ValueError(f"unknown generic parameter: {parameter}")
        for predicate in generics["where_predicates"]:
            match tagged(predicate):
                case ("bound_predicate", {"type": ty, "bounds": listed}):
                    bounds += [f"{self.type(ty)}: {self.bound(bound)}" for bound in listed]
                case ("lifetime_predicate", {"lifetime": name, "outlives": lifetimes}):
                    bounds += [f"{name}: {lifetime}" for lifetime in lifetimes]
                case _:
                    raise ValueError(f"unknown predicate: {predicate}")
        # `?Sized` widens what is accepted, unlike other bounds, so it goes with the parameters and is not a need.
        relaxed = {bound for bound in bounds if ": ?" in bound}
        maybe_unsized = {bound.split(":")[0] for bound in relaxed}
        parameters = [parameter + ": ?Sized" * (parameter.split(" ")[0] in maybe_unsized) for parameter in parameters]
        return Generics(angled(parameters), sorted(set(bounds) - relaxed))
