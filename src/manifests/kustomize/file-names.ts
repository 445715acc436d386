import { existsSync } from 'node:fs';
import path from 'node:path';

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

export function hasKustomization(folder: string): boolean {
  return KUSTOMIZATION_NAMES.some((name) => existsSync(path.join(folder, name)));
}
