# Differences from the Kylin cube:
# - Kylin also looked for a column a_b in the nested field a.b. If the messages nest rider_type, give each a
#   path, or it is NULL.
# - minute_start, day_start, week_start: queries find these in the cube's flat table. On gates they must spell
#   out the expressions.
name: gates_cube
project: ferries
tables:
  port.gates:
    columns: {at: timestamp, gate_no: int, rider_type: string}
    stream:
      kafka: k1:9092,k2:9092
      topic: gates
      columns:
        gate_no: {path: gate.no}
        at: {format: 'dd.MM.yyyy HH:mm'}
time: {column: at, grain: minute}
dimensions:
  - date_trunc('minute', at) AS minute_start
  - CAST(at AS DATE) AS day_start
  - CAST(date_trunc('week', at + INTERVAL '1' DAY) AS DATE) - 1 AS week_start
  - gate_no
measures: [COUNT(*)]
cuboids:
  groups:
    - {dimensions: [minute_start, day_start, gate_no], hierarchies: [[day_start, minute_start]]}
