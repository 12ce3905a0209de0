// @databricks/sql under `riffle client`. Its argument is "thrift", or "rest" for the Rust kernel.
'use strict';

const { readFileSync } = require('node:fs');
const { DBSQLClient } = require('@databricks/sql');
const { printRows, run } = require('./rows');

const { RIFFLE_URL, RIFFLE_TOKEN, RIFFLE_CA } = process.env;
const { hostname, port } = new URL(RIFFLE_URL);
const address =
  process.argv[2] === 'rest'
    ? { useKernel: true, host: RIFFLE_URL }
    : { host: hostname, port: Number(port) };

run(async () => {
  // Its own log would go to standard output.
  const client = new DBSQLClient({ logger: { log() {} } });
  await client.connect({
    ...address,
    path: '/sql/1.0/warehouses/riffle',
    token: RIFFLE_TOKEN,
    customCaCert: RIFFLE_CA && readFileSync(RIFFLE_CA),
    telemetryEnabled: false,
    // By default its pauses run from a second to a minute.
    retryDelayMin: 100,
    retryDelayMax: 1000,
  });
  const session = await client.openSession();
  const operation = await session.executeStatement('SELECT id FROM numbers ORDER BY id');
  let isFirst = true;
  const fetch = async () => {
    if (!isFirst && !(await operation.hasMoreRows())) return null;
    isFirst = false;
    return (await operation.fetchChunk({ maxRows: 100 })).map((row) => row.id);
  };
  await printRows(fetch, () => operation.close());
  await session.close();
  await client.close();
});
