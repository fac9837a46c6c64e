"""What the SELECTs of one statement share: its dialect, its tables and its CTEs."""

from collections.abc import Callable

from sqlglot import exp

from executors.sql.nodes import table_name, unused_name
from executors.sql.scopes.joins import Joins
from executors.tables.database import Database


class Statement:
    """Joins and CTEs are written last, once it is known which of their columns are read."""

    def __init__(self, database: Database, dialect: str) -> None:
        self.database, self.dialect = database, dialect
        self._joins: dict[str, Joins] = {}
        self._ctes: dict[str, Callable[[], exp.Select]] = {}

    def joins(self, table: str) -> Joins:
        """No subquery is correlated, so all that read a table can use the same aliases."""
        if table not in self._joins:
            self._joins[table] = Joins(self.database, table)
        return self._joins[table]

    def add_cte(self, stem: str, write: Callable[[], exp.Select]) -> str:
        """Returns its name."""
        name = unused_name(stem, [*self.database.tables, *self._ctes])
        self._ctes[name] = write
        return name

    def is_plain_scan(self, select: exp.Select) -> bool:
        """Whether it reads one table and nothing else, and so gives rows in that table's order."""
        first, *others = select.find_all(exp.Table)
        own_columns = all(column.table == first.name for column in select.find_all(exp.Column))
        return first.name in self._joins and not others and own_columns

    def finish(self, select: exp.Select) -> exp.Select:
        """The SELECT with its joins, after the CTEs that it needs."""
        written: dict[str, exp.Select] = {}
        self._complete(select, written)
        ctes = [
            exp.CTE(this=body, alias=exp.TableAlias(this=exp.to_identifier(name))) for name, body in written.items()
        ]
        if ctes:
            select.set("with_", exp.With(expressions=[*ctes, *select.ctes]))
        return select

    def _complete(self, tree: exp.Select, written: dict[str, exp.Select]) -> None:
        for select in list(tree.find_all(exp.Select)):
            source = select.args["from_"].this if select.args.get("from_") else None
            if not isinstance(source, exp.Table):
                continue
            if source.name in self._joins:
                self._join(select, source, written)
            elif source.name in self._ctes and source.name not in written:
                body = self._ctes[source.name]()
                self._complete(body, written)
                written[source.name] = body

    def _join(self, select: exp.Select, source: exp.Table, written: dict[str, exp.Select]) -> None:
        joins = self._joins[source.name]
        joins.add_to(select)
        if joins.needs_numbers(select):
            name = unused_name("numbered", [*self.database.tables, *self._ctes, *self._other_copies(joins, written)])
            written[name] = joins.numbered()
            source.replace(exp.table_(name, alias=table_name(source.name)))

    @staticmethod
    def _other_copies(joins: Joins, written: dict[str, exp.Select]) -> list[str]:
        return [name for name, body in written.items() if body != joins.numbered()]
