"""Every version of a solution that differs from it in one small way."""

import ast
from copy import deepcopy

OPERATORS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult}
OPERATORS |= {ast.Pow: ast.Mult, ast.Gt: ast.GtE, ast.GtE: ast.Gt, ast.LtE: ast.Lt, ast.Eq: ast.Gt}


def variants(node):
    """What a student might write in place of one node."""
    if type(node) in OPERATORS:
        yield OPERATORS[type(node)]()
    match node:
        case ast.Constant(value=int() | float() as number):
            yield from (ast.Constant(number + step) for step in (-1, 1))
        case ast.BinOp(left=first, right=second) | ast.IfExp(body=first, orelse=second):
            yield from (first, second)
        case ast.UnaryOp(operand=inner) | ast.Subscript(value=inner, ctx=ast.Load()):
            yield inner
        case ast.Call():
            yield from node.args
        case ast.If() | ast.AugAssign():
            yield ast.Pass()


class Swap(ast.NodeTransformer):
    def __init__(self, place, new):
        self.left, self.new = place + 1, new

    def visit(self, node):
        self.left -= 1
        return self.new if self.left == 0 else self.generic_visit(node)


def in_order(node):
    yield node
    for child in ast.iter_child_nodes(node):
        yield from in_order(child)


def mutants(source):
    tree = ast.parse(source)
    for place, node in enumerate(in_order(tree)):
        for new in variants(node):
            yield ast.unparse(Swap(place, new).visit(deepcopy(tree)))
