import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generate } from 'selfsigned';
import { scratchFolder } from '../../harness/index.js';

const KEYS = { keyType: 'ec', algorithm: 'sha256' } as const;

/** The files of a new private authority, and of a certificate that it has issued for 127.0.0.1 alone. */
export async function issueCertificate() {
  const authority = await generate([{ name: 'commonName', value: 'Test authority' }], {
    ...KEYS,
    extensions: [
      { name: 'basicConstraints', cA: true, critical: true },
      { name: 'keyUsage', keyCertSign: true, critical: true },
    ],
  });
  const server = await generate([{ name: 'commonName', value: 'Test server' }], {
    ...KEYS,
    ca: { key: authority.private, cert: authority.cert },
    extensions: [{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }],
  });

  const folder = scratchFolder('certificates');
  const write = (name: string, text: string) => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  return {
    ca: write('ca.crt', authority.cert),
    cert: write('server.crt', server.cert),
    key: write('server.key', server.private),
  };
}

export type Certificate = Awaited<ReturnType<typeof issueCertificate>>;
