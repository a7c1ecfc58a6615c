import { join } from 'node:path';
import { Settings, StartupError } from '#runtime';
import { moveToPostgres } from '#store/move';

/** It reads the settings that the roles will have, so a secret key that they could not use is refused here. */
export async function move(environment: NodeJS.ProcessEnv): Promise<void> {
  const { databaseUrl, secretKey, dataDirectory } = Settings.read(environment);
  if (!databaseUrl) throw new StartupError('Set DATABASE_URL and AMQP_URL to the services to move to.');

  const embedded = Settings.read({ ...environment, DATABASE_URL: undefined, AMQP_URL: undefined });
  const rows = await moveToPostgres(embedded, databaseUrl);

  console.log(
    rows === undefined
      ? `The interrupted move had copied all of ${dataDirectory} to PostgreSQL, and is now finished.`
      : `Moved ${rows} rows from ${dataDirectory} to PostgreSQL.`,
  );
  if (!secretKey)
    console.log(`Give every role TOOLGATE_SECRET_KEY, from the file ${join(dataDirectory, 'secret-key')}.`);
}
