import { apiGroupOf } from '../model/object.ts';
import { ApiError } from './api-error.ts';
import type { ApiClient } from './client.ts';
import { apiPath } from './discovery.ts';

/** The part of an OpenAPI schema that says which fields a kind has. */
export interface OpenApiSchema {
  type?: string;
  properties?: Record<string, OpenApiSchema>;
  additionalProperties?: OpenApiSchema | boolean;
  items?: OpenApiSchema;
  pattern?: string;
  format?: string;
  required?: string[];
  default?: unknown;
  /** The schema of a built-in kind uses `$ref` and `allOf` to refer to the schemas of its fields. */
  $ref?: string;
  allOf?: OpenApiSchema[];
  'x-kubernetes-int-or-string'?: boolean;
  'x-kubernetes-preserve-unknown-fields'?: boolean;
  'x-kubernetes-group-version-kind'?: { group: string; version: string; kind: string }[];
}

/** The OpenAPI schemas of one API version. */
export interface ApiVersionSchemas {
  byKind: Map<string, OpenApiSchema>;
  /** Follows the `$ref` of a schema. A schema without a `$ref` is returned as it is. */
  resolve: (schema: OpenApiSchema) => OpenApiSchema;
}

/** Reads the server's OpenAPI document, which every user may read. If that fails, the result has no schemas. */
export async function readOpenApiSchemas(client: ApiClient, apiVersion: string): Promise<ApiVersionSchemas> {
  type OpenApiDocument = { components?: { schemas?: Record<string, OpenApiSchema> } };
  const document = await client
    .request<OpenApiDocument>({ path: ['openapi', 'v3', ...apiPath(apiVersion)], isOptional: true })
    .catch((error) => (error instanceof ApiError ? undefined : Promise.reject(error)));
  const schemasByName = document?.components?.schemas ?? {};
  const kindsWithSchemas = Object.values(schemasByName).flatMap((schema) =>
    (schema['x-kubernetes-group-version-kind'] ?? [])
      .filter(({ group }) => group === apiGroupOf(apiVersion))
      .map(({ kind }) => [kind, schema] as const),
  );
  return {
    byKind: new Map(kindsWithSchemas),
    resolve: (schema) => {
      const reference = schema.$ref ?? schema.allOf?.[0]?.$ref;
      return schemasByName[reference?.split('/').at(-1) ?? ''] ?? schema;
    },
  };
}

/** True if the server may store a field that the schema does not list. We assume that it may if the schema has no type. */
export function keepsUnknownFields(schema: OpenApiSchema): boolean {
  return Boolean(schema['x-kubernetes-preserve-unknown-fields'] || schema.additionalProperties || !schema.type);
}
