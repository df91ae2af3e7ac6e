-- Every JSON body is an object, so that it can state its format's version.
UPDATE build_rejects SET body = '{"rejects":' || body || '}';
