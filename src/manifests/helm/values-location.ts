import { existsSync } from 'node:fs';
import path from 'node:path';
import { type ValuePath, valueAtPath } from '../../model/value-path.ts';
import type { MapPosition } from '../nested/map-position.ts';
import { folderAndParents } from '../read/files.ts';

/** Where a map is in the values of a Helm chart. */
export interface ValuesLocation {
  /** The path from the top of the values. */
  path: string[];
  /** The folder of the chart, if it is in the same repository. */
  chart?: string;
  /** True in the chart's own `values.yaml`. */
  isChartDefault?: boolean;
}

/**
 * Finds the map in the Helm values that hold it. Returns `undefined` if it is in none, or if it is in a list. Helm
 * replaces a list as a whole, so no default shows through it. A document with no `apiVersion` and no `spec` is taken
 * to be values.
 */
export function locateInValues(
  file: string,
  position: MapPosition,
  isKustomization: boolean,
): ValuesLocation | undefined {
  const start = position.path.findIndex((_, depth) => isTopOfValues(position, depth)) + 1;
  const isLikeObject = position.apiVersion !== undefined || valueAtPath(position.value, ['spec']) !== undefined;
  const isValuesFile = start === 0 && !isLikeObject && !position.isPatch && !isKustomization;
  const keys = position.path.slice(start);
  if ((start === 0 && !isValuesFile) || !keys.every((key) => typeof key === 'string')) return undefined;
  if (file === '-') return { path: keys };

  const folders = folderAndParents(path.dirname(file));
  if (isValuesFile) {
    const chart = folders.find(isChart);
    return { path: keys, chart, isChartDefault: chart === folders[0] && path.basename(file) === 'values.yaml' };
  }
  const chartPath = chartPathOf(position, position.path.slice(0, start));
  return { path: keys, chart: chartPath && folders.map((folder) => path.join(folder, chartPath)).find(isChart) };
}

export function isChart(folder: string): boolean {
  return existsSync(path.join(folder, 'Chart.yaml'));
}

/** Flux's HelmRelease, Argo CD's sources, and the `helmCharts` of a kustomization. */
function isTopOfValues({ kind, path }: MapPosition, depth: number): boolean {
  const [parent, key] = [path[depth - 1], path[depth]];
  if (parent === 'helm') return kind !== undefined && (key === 'values' || key === 'valuesObject');
  if (path[0] === 'helmCharts') return key === 'valuesInline';
  return kind === 'HelmRelease' && depth === 1 && key === 'values';
}

/** The path of the chart in its Git repository, if the values are for such a chart. */
function chartPathOf({ value }: MapPosition, valuesPath: ValuePath): string | undefined {
  const isFromGit = valueAtPath(value, ['spec', 'chart', 'spec', 'sourceRef', 'kind']) === 'GitRepository';
  const chartPath =
    valuesPath.at(-2) === 'helm'
      ? valueAtPath(value, [...valuesPath.slice(0, -2), 'path'])
      : isFromGit && valueAtPath(value, ['spec', 'chart', 'spec', 'chart']);
  return typeof chartPath === 'string' ? chartPath : undefined;
}
