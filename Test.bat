@echo off
rem Run the tests, installing what they need first. Arguments go to pytest.
setlocal
call "%~dp0packaging\find-python.bat"
if not errorlevel 1 %LTBIAS_PYTHON% "%~dp0packaging\bootstrap.py" test %*
set status=%errorlevel%
if "%~1"=="" pause
exit /b %status%
