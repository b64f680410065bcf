"""Rewrites a known answer as self-contained source code, as a student would submit it."""

import ast
from collections.abc import Collection
from copy import deepcopy

from autograder.assignment.outline import get_defined_name, list_defined_names

type Module = list[ast.stmt]


def extract_source(
    modules: dict[str, Module], module: str, name: str, question: str, reused_questions: Collection[str]
) -> str:
    """Return definition `name`, renamed to `question`, after its dependencies other than `reused_questions`."""
    copier = _DefinitionCopier(modules, question, reused_questions)
    copier.copy_definition(module, name, question)
    stub_imports = {ast.unparse(node) for node in modules["solution"] if isinstance(node, ast.Import)}
    return "\n\n\n".join(filter(None, ["\n".join(sorted(copier.imports - stub_imports)), *copier.copies.values()]))


def get_declared_question(node: ast.AST) -> str:
    """Return the question of a `@mistake` or `@alternative` decorator, or "" for any other node."""
    match node:
        case ast.Call(ast.Name("mistake" | "alternative"), [ast.Constant(str(question)), *_]):
            return question
    return ""


class _DefinitionCopier:
    def __init__(self, modules: dict[str, Module], question: str, reused_questions: Collection[str]) -> None:
        self.modules, self.question, self.reused_questions = modules, question, reused_questions
        self.copies: dict[str, str] = {}
        self.imports: set[str] = set()

    def copy_definition(self, module: str, name: str, alias: str) -> None:
        self.copies[alias] = ""  # reserves the alias, in case of recursion
        node = deepcopy(next(node for node in self.modules[module] if name in list_defined_names(node)))
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            node.name = alias
            node.decorator_list = [
                decorator for decorator in node.decorator_list if not get_declared_question(decorator)
            ]
            node.body = node.body[1:] if ast.get_docstring(node) and node.body[1:] else node.body
        text = ast.unparse(_Renamer(self, module, node).visit(node))
        del self.copies[alias]
        self.copies[alias] = text

    def resolve_name(self, module: str, name: str) -> str:
        for node in self.modules[module]:
            if isinstance(node, ast.Import | ast.ImportFrom) and name in [a.asname or a.name for a in node.names]:
                if isinstance(node, ast.ImportFrom) and node.module in self.modules:
                    return self.resolve_name(node.module, name)
                self.imports.add(ast.unparse(node))
        if name not in map(get_defined_name, self.modules[module]) or (
            module == "solution" and name in self.reused_questions
        ):
            return name
        # The suffix prevents name collisions between the helpers of different questions.
        alias = f"_{name.lstrip('_')}{list(self.modules).index(module)}_for_{self.question}"
        if alias not in self.copies:
            self.copy_definition(module, name, alias)
        return alias


class _Renamer(ast.NodeTransformer):
    def __init__(self, copier: _DefinitionCopier, module: str, definition: ast.stmt) -> None:
        self.copier, self.module = copier, module
        nodes = list(ast.walk(definition)) if isinstance(definition, ast.FunctionDef | ast.ClassDef) else []
        self.local_names = {child.arg for child in nodes if isinstance(child, ast.arg)}
        self.local_names |= {
            child.id for child in nodes if isinstance(child, ast.Name) and isinstance(child.ctx, ast.Store)
        }

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return (
            node if node.id in self.local_names else ast.Name(self.copier.resolve_name(self.module, node.id), node.ctx)
        )

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.value, ast.Name) and node.value.id in self.copier.modules:
            return ast.Name(self.copier.resolve_name(node.value.id, node.attr), node.ctx)
        return self.generic_visit(node)
