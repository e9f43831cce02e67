"""A user's own table, from its file to the graph's state-years, dyad-years or monthly series.

Three rules hold throughout. Typed data stays typed. Every clue must agree, and where two readings give different
values the reader stops and names the option that settles it. And it says how the file was read.

`reader.read_user_table` takes these steps, in order:

    files, header                 the sheet or separator, and the header
    layout, usual_headers         which columns hold countries, years and values
    months, dates                 the month of each row, if the table has months
    shapes, values, decimal_mark  a row for each year or month, with typed values
    states, placing               the states of each row, and the rows left out
    duplicates                    one row for each state or pair and period
    coverage                      the months that a monthly table covers
    names                         a column and a name for each variable
    series                        the table that the graph takes

They share `choices` (the options), `grid` (the cells as the file has them) and `rows` (those that have their states).
"""
