import pytest

from executors import Table
from executors.tables.database import Key
from executors.tables.keys import infer_keys


def table(**columns):
    return Table(list(columns), zip(*columns.values(), strict=True))


def inferred(declared=(), **tables):
    return [str(key) for key in infer_keys(tables, declared)]


@pytest.mark.parametrize(
    ("child", "parent", "column"),
    [
        ("customer_id", "customers", "id"),
        ("customer_id", "customers", "customer_id"),
        ("CustomerID", "Customers", "customer_id"),
        ("customerid", "customers", "id"),
        ("cust_id", "tbl_customer", "id"),
        ("customer", "customers", "id"),
        ("billing_address_id", "addresses", "id"),
        ("status_id", "statuses", "id"),
        ("category_no", "categories", "number"),
        ("sku", "products", "sku"),
    ],
)
def test_names_agree_in_many_styles(child, parent, column):
    tables = {"orders": table(id=[1, 2, 3], **{child: [7, 7, 9]}), parent: table(**{column: [7, 8, 9]})}
    assert inferred(**tables) == [f"orders.{child} = {parent}.{column}"]


def test_text_codes_join_by_their_shared_name():
    planes, flights = table(tailnum=["N1A", "N2B"], seats=[50, 90]), table(seats=[50, 50], tailnum=["N2B", "N2B"])
    assert inferred(planes=planes, flights=flights) == ["flights.tailnum = planes.tailnum"]


def test_a_table_can_be_its_own_parent():
    assert inferred(staff=table(id=[1, 2, 3], manager_id=[None, 1, 1])) == ["staff.manager_id = staff.id"]


@pytest.mark.parametrize("name", ["id", "record_id"])
def test_two_tables_own_ids_never_join(name):
    assert inferred(cats=table(**{name: [1, 2]}), dogs=table(**{name: [1, 2, 3]})) == []


@pytest.mark.parametrize("name", ["quantity", "payments", "payment_count", "number_of_payments", "paid"])
def test_a_quantity_that_merely_fits_is_no_key(name):
    assert inferred(payments=table(id=[1, 2, 3]), plans=table(plan=["a", "b", "c"], **{name: [1, 1, 2]})) == []


def test_a_parent_must_be_unique():
    assert inferred(customers=table(id=[1, 1, 2]), orders=table(customer_id=[1, 2, 2])) == []


@pytest.mark.parametrize(("strays", "count"), [([], 1), ([98, 99], 1), ([96, 97, 98, 99], 0)])
def test_only_a_few_strays_are_allowed(strays, count):
    orders = table(customer_id=[5, *range(1, 21), *strays])
    assert len(inferred(customers=table(id=range(1, 21)), orders=orders)) == count


def test_an_empty_column_is_no_evidence():
    assert inferred(customers=table(id=[1, 2]), orders=table(id=[1], customer_id=[None])) == []


def test_a_column_with_a_declared_key_gets_no_other():
    tables = {"customers": table(id=[1, 2]), "people": table(id=[1, 2]), "orders": table(customer_id=[2, 2])}
    assert inferred([Key("orders", ("customer_id",), "people", ("id",))], **tables) == []


def test_a_one_to_one_key_leads_to_the_table_that_it_is_named_for():
    found = inferred(store=table(store_id=[1, 2]), store_details=table(store_id=[1, 2]))
    assert found == ["store_details.store_id = store.store_id"]


def test_a_copied_name_beside_an_id_is_not_a_second_key():
    customers, orders = table(id=[1, 2], name=["Ann", "Bo"]), table(customer_id=[2, 2], customer_name=["Bo", "Bo"])
    assert inferred(customers=customers, orders=orders) == ["orders.customer_id = customers.id"]
