from genedial.io.table.numbers import parse_column as parse_column
