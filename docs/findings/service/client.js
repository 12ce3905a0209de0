// Reads the result with @databricks/sql, and fetches again after an error.
'use strict';

const { DBSQLClient } = require('@databricks/sql');

async function main() {
  const client = new DBSQLClient({ logger: { log() {} } });
  await client.connect({
    host: '127.0.0.1',
    port: 8443,
    path: '/sql/1.0/warehouses/any',
    token: 'any',
    customCaCert: require('node:fs').readFileSync('cert.pem'),
    telemetryEnabled: false,
  });
  const operation = await (await client.openSession()).executeStatement('SELECT id FROM numbers');
  do {
    try {
      rows += (await operation.fetchChunk({ maxRows: 100 })).length;
    } catch (error) {
      console.error(String(error));
      if (++errors > 3) process.exit(2);
    }
  } while (await operation.hasMoreRows());
  await client.close();
}

let rows = 0;
let errors = 0;
process.on('exit', (status) => {
  if (status !== 0 || rows === 300) return;
  console.log(`FAULT: exit 0 with ${rows} of 300 rows, after ${errors} errors`);
  process.exitCode = 1;
});
main();
