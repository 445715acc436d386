import { groupOf } from '../model/object.ts';
import { ApiError } from './api-error.ts';
import type { Client } from './client.ts';
import { apiPath } from './discovery.ts';

/** The part of an OpenAPI schema that says which fields a custom resource keeps. */
export interface OpenApiSchema {
  type?: string;
  properties?: Record<string, OpenApiSchema>;
  additionalProperties?: OpenApiSchema | boolean;
  items?: OpenApiSchema;
  'x-kubernetes-preserve-unknown-fields'?: boolean;

  'x-kubernetes-group-version-kind'?: { group: string; version: string; kind: string }[];
}

/** The schemas of an API version by kind, from OpenAPI, which any user may read. Empty where there are none. */
export async function readSchemas(client: Client, apiVersion: string): Promise<Map<string, OpenApiSchema>> {
  try {
    const path = ['openapi', 'v3', ...apiPath(apiVersion)];
    const document = await client.request<{ components?: { schemas?: Record<string, OpenApiSchema> } }>({
      path,
      optional: true,
    });
    return new Map(
      Object.values(document.components?.schemas ?? {}).flatMap((schema) =>
        (schema['x-kubernetes-group-version-kind'] ?? [])
          .filter(({ group }) => group === groupOf(apiVersion))
          .map(({ kind }) => [kind, schema] as const),
      ),
    );
  } catch (error) {
    if (error instanceof ApiError) return new Map();
    throw error;
  }
}
