-- A database of format 1, as a server wrote it. Later servers must open it: never edit it.
BEGIN TRANSACTION;
CREATE TABLE files (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, name TEXT NOT NULL, size INTEGER NOT NULL, width INTEGER, height INTEGER, duration REAL, created INTEGER NOT NULL DEFAULT (unixepoch()));
INSERT INTO "files" VALUES(1,'video','Café.mp4',7585,160,120,4.0,1798561505);
INSERT INTO "files" VALUES(2,'lut','warm.cube',26,NULL,NULL,NULL,1798561505);
CREATE TABLE jobs (id INTEGER PRIMARY KEY AUTOINCREMENT, video INTEGER NOT NULL REFERENCES files, settings TEXT NOT NULL, state TEXT NOT NULL DEFAULT 'queued', device TEXT, error TEXT, notes TEXT NOT NULL DEFAULT '[]', result TEXT, created INTEGER NOT NULL DEFAULT (unixepoch()));
INSERT INTO "jobs" VALUES(1,1,'{"video":1,"filters":[{"element":"clgamma","gamma":1.5}],"quality":90}','done','pthread (device 0)',NULL,'[]','{"width":160,"height":120,"codec":"h264","frames":40,"duration":4,"speed":1,"elapsed":0.467379}',1798561505);
INSERT INTO "jobs" VALUES(2,1,'{"video":1,"start":100}','failed','pthread (device 0)','It has no frame between --start and --end. One is at 3.900 s.','[]',NULL,1798561507);
INSERT INTO "jobs" VALUES(3,1,'{"video":1,"size":"x720"}','cancelled','srun',NULL,'[]',NULL,1798561509);
INSERT INTO "jobs" VALUES(4,1,'{"video":1,"filters":[{"element":"cllut","location":2}],"end":1.5}','queued',NULL,NULL,'[]',NULL,1798561509);
CREATE INDEX jobs_by_state ON jobs (state);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('files',2);
INSERT INTO "sqlite_sequence" VALUES('jobs',4);
COMMIT;
PRAGMA user_version = 1;
