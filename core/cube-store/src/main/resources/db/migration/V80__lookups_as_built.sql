-- Cubes of earlier releases keep each period as it was joined. Only a table's JSON has the key "refresh".
UPDATE cube SET model = REPLACE(model, '"refresh":', '"history":"AS_BUILT","refresh":') WHERE model NOT LIKE '%"joins":[]%';
