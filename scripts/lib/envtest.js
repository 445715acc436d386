import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { platformOf } from './paths.js';

const VERSION = 'v1.34.1';
const platform = platformOf(process);

/** The SHA-512 hash of each release archive, copied from envtest-releases.yaml in kubernetes-sigs/controller-tools. */
const hashes = {
  'darwin-amd64':
    'd9e0464dc1708c36ab41147b5e364c8b8e201eafc14c299dcbe58ebeaa82c651b8e834647167a951ded8c6d08c616aadbae1673a54743f9c8fa15a278c78c0c0',
  'darwin-arm64':
    '43d7c10b74100d20044df7c73be03e26f8243a9cb7c1d3035e581ee7bb0c7ffcaf759b9e182186b5bb2f47d1608835414ca443181a02d9ecb6c9cf04b43e3809',
  'linux-amd64':
    'c5e7c237ae18a8c65d0df1214b864ecd19aa9ff4f1383dbd477c202546d778c0f74efe15750ec38f57d8de26ba17cd62f404446cdd3c975399a5d4589de35cdd',
  'linux-arm64':
    'bf13d2456183e66d084e28e1c9eed6a408fb77a06d8d1fd0461a7d9bc0c90b63d29ea67870b28f80d1f992acb026007d6f43987753c859c81d6a78bc1ca2c903',
};

export const envtestRelease = {
  version: VERSION,
  url: `https://github.com/kubernetes-sigs/controller-tools/releases/download/envtest-${VERSION}/envtest-${VERSION}-${platform}.tar.gz`,
  sha512: hashes[platform],
};

/** Downloads etcd, kube-apiserver and kubectl into a folder. Nothing is unpacked unless the download has the expected hash. */
export async function downloadEnvtest({ url, sha512 }, folder) {
  if (!sha512) throw new Error(`no envtest release is pinned for ${platform}`);
  const response = await fetch(url, { signal: AbortSignal.timeout(600_000) });
  if (!response.ok) throw new Error(`${url} answered with status ${response.status}`);
  const bytes = Buffer.from(await response.arrayBuffer());
  if (createHash('sha512').update(bytes).digest('hex') !== sha512) {
    throw new Error(`the download from ${url} does not match its pinned SHA-512 hash`);
  }

  const archive = path.join(folder, 'envtest.tar.gz');
  mkdirSync(path.join(folder, 'bin'), { recursive: true });
  writeFileSync(archive, bytes);
  const { extract } = await import('tar');
  await extract({ file: archive, cwd: path.join(folder, 'bin'), strip: 2, strict: true, preserveOwner: false });
}
