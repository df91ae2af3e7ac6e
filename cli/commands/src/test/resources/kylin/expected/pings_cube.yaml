# Differences from the Kylin cube:
# - hour_start: queries find these in the cube's flat table. On pings they must spell out the expressions.
name: pings_cube
project: ferries
tables:
  port.pings:
    columns: {sent: timestamp, boat: string, knots: double}
    stream:
      kafka: k1:9092
      topic: pings
      columns:
        boat: {path: vessel.name}
        sent: {format: epoch_seconds}
    batch: {hive: 'thrift://hive:9083'}
time: {column: sent, zone: GMT+8}
dimensions:
  - date_trunc('hour', sent) AS hour_start
  - boat
measures: [MIN(knots)]
