// A self-signed certificate for a daemon on loopback.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

import { scratchDirectory } from './traced.js';

export function makeCertificate() {
  const [certificate, key] = ['cert.pem', 'key.pem'].map((name) => join(scratchDirectory(), name));
  const words = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=traced';
  const more = ['-addext', 'subjectAltName=IP:127.0.0.1', '-out', certificate, '-keyout', key];
  execFileSync('openssl', [...words.split(' '), ...more], { stdio: 'ignore' });
  return { certificate, key };
}
