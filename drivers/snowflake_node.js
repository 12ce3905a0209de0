// snowflake-sdk under `riffle client`.
'use strict';

process.env.SNOWFLAKE_DISABLE_PLATFORM_DETECTION = 'true';
const { promisify } = require('node:util');
const snowflake = require('snowflake-sdk');
const { printRows, run } = require('./rows');

// No setting shortens its backoff, and a lasting fault takes minutes. So the clock does: a pause of
// up to its cap of 16 s takes half a second.
const { setTimeout } = globalThis;
globalThis.setTimeout = (callback, ms, ...rest) =>
  setTimeout(callback, ms > 500 && ms <= 16000 ? 500 : ms, ...rest);

// Its own log would go to standard output.
snowflake.configure({ logLevel: 'OFF', disableOCSPChecks: true });

run(async () => {
  const connection = snowflake.createConnection({
    accessUrl: process.env.RIFFLE_URL,
    account: 'riffle',
    username: 'riffle',
    password: process.env.RIFFLE_TOKEN,
  });
  await promisify(connection.connect).call(connection);
  const statement = await new Promise((resolve, reject) => {
    connection.execute({
      sqlText: 'SELECT id FROM numbers ORDER BY id',
      streamResult: true,
      complete: (error, done) => (error ? reject(error) : resolve(done)),
    });
  });
  // A stream that has failed is over, so to fetch again is to stream from the row that is due.
  let stream = null;
  let rows = null;
  let start = 0;
  const fetch = async () => {
    stream ??= statement.streamRows(start > 0 ? { start } : undefined);
    rows ??= stream[Symbol.asyncIterator]();
    const { done, value } = await rows.next().catch((error) => {
      stream = rows = null;
      throw error;
    });
    start += 1;
    return done ? null : [value.id];
  };
  await printRows(fetch, () => stream?.destroy());
  await promisify(connection.destroy).call(connection);
});
