"""A small database in Spider's layout, with model-written questions and their queries."""

import json
import sqlite3
from contextlib import closing

SCRIPT = """
CREATE TABLE teacher (teacher_id INT, name TEXT, town TEXT, age INT, salary REAL);
CREATE TABLE course (course_id INT, title TEXT, subject TEXT, teacher_id INT, credits INT, starts TEXT);
INSERT INTO teacher VALUES (1, 'Ada', 'Leeds', 41, 52000), (2, 'Ben', 'York', 29, 38500),
  (3, 'Cyd', 'Leeds', 57, 61000), (4, 'Dov', 'Hull', 35, 47250), (5, 'Eve', 'York', 48, 36100),
  (6, 'Fay', 'Leeds', 26, 58300);
INSERT INTO course VALUES (11, 'Optics', 'physics', 2, 5, '2021-03-01'), (12, 'Algebra', 'maths', 1, 8, '2020-09-14'),
  (13, 'Waves', 'physics', 4, 3, '2022-01-10'), (14, 'Logic', 'maths', 4, 6, '2019-10-07'),
  (15, 'Rome', 'history', 4, 4, '2021-11-22'), (16, 'Tudors', 'history', 3, 9, '2023-02-06'),
  (17, 'Geometry', 'maths', 2, 7, '2022-06-27');
"""
_JOIN = "FROM course c JOIN teacher t ON c.teacher_id = t.teacher_id"
_TEACHES = f"SELECT name {_JOIN} WHERE subject ="
QUESTIONS = {
    "How many teachers are there?": "SELECT count(*) FROM teacher",
    "List the name and age of teachers from Leeds.": "SELECT name, age FROM teacher WHERE town = 'Leeds'",
    "What are the different towns of teachers?": "SELECT DISTINCT town FROM teacher",
    "Show all information on teachers older than 40.": "SELECT * FROM teacher WHERE age > 40",
    "Give the names of teachers in descending order of age.": "SELECT name FROM teacher ORDER BY age DESC",
    "What are the titles of the 3 courses with most credits?": "SELECT title FROM course ORDER BY credits DESC LIMIT 3",
    "Show each town and its average salary.": "SELECT town, avg(salary) FROM teacher GROUP BY town",
    "Which towns have at least 2 teachers?": "SELECT town FROM teacher GROUP BY town HAVING count(*) >= 2",
    "Name the teachers from Hull or with age under 28.": "SELECT name FROM teacher WHERE town = 'Hull' OR age < 28",
    "Name the teachers with age between 30 and 50.": "SELECT name FROM teacher WHERE age BETWEEN 30 AND 50",
    "Which course titles contain 'ics'?": "SELECT title FROM course WHERE title LIKE '%ics%'",
    "Give the titles of courses that start after 2021-12-31.": "SELECT title FROM course WHERE starts > '2021-12-31'",
    "Name the teachers whose salary is above average.": (
        "SELECT name FROM teacher WHERE salary > (SELECT avg(salary) FROM teacher)"
    ),
    "What are the titles of courses by teachers from York?": f"SELECT title {_JOIN} WHERE town = 'York'",
    "Show each teacher's name and total credits.": f"SELECT name, sum(credits) {_JOIN} GROUP BY name",
    "Name the teacher with the most courses.": f"SELECT name {_JOIN} GROUP BY name ORDER BY count(*) DESC LIMIT 1",
    "Name the teachers who have no course.": (
        "SELECT name FROM teacher WHERE teacher_id NOT IN (SELECT teacher_id FROM course)"
    ),
    "Name the teachers of both physics and maths.": f"{_TEACHES} 'physics' INTERSECT {_TEACHES} 'maths'",
    "Name the teachers of maths but not history.": f"{_TEACHES} 'maths' EXCEPT {_TEACHES} 'history'",
}


def write_spider(folder, questions=QUESTIONS):
    """`school` is trained on, `lyceum` is the same database and is held out, and dev asks about `college`."""
    schemas = []
    for name in ("school", "lyceum", "college"):
        (folder / "database" / name).mkdir(parents=True)
        with closing(sqlite3.connect(folder / "database" / name / f"{name}.sqlite")) as connection:
            connection.executescript(SCRIPT)
            tables = ["teacher", "course"]
            columns = [
                [i, row[1]] for i, t in enumerate(tables) for row in connection.execute(f"PRAGMA table_info({t})")
            ]
        columns.insert(0, [-1, "*"])
        schemas.append(
            {
                "db_id": name,
                "table_names_original": tables,
                "table_names": tables,
                "column_names_original": columns,
                "column_names": [[table, column.replace("_", " ")] for table, column in columns],
                "column_types": ["text"] * len(columns),
                "primary_keys": [1, 6],
                "foreign_keys": [[9, 1]],
            }
        )
    (folder / "tables.json").write_text(json.dumps(schemas))
    for file, name in (("train_spider", "school"), ("train_others", "lyceum"), ("dev", "college")):
        lines = [{"db_id": name, "question": question, "query": query} for question, query in questions.items()]
        (folder / f"{file}.json").write_text(json.dumps(lines))
    return folder
